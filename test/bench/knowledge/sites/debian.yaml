# Model-written questions for Debian's FAQ (the package debian-faq 11.1), by the numbers of the sections that answer them.
part: held out
answered:
  "1.7": [how do you say the name, where does the name come from]
  "2.1": ["what's the newest release", curent version number]
  "2.3 2.4 2.6": [where do I download the ISO]
  "2.7": [can I install from a usb stick]
  "3.1 3.1.5 3.1.13": ["I'm a beginner, should I pick stable or testing?"]
  "3.1.3": [why is all the software so old]
  "3.2.3": [switch over from ubuntu]
  "4.1": [does it work on ARM processors, which CPUs are supported]
  "4.5": [can I use an rpm here]
  "5.4": [what do I need to start compiling code]
  "5.6": [linker says it cannot find a library]
  "5.7": [is there a JDK]
  "5.8 3.1.10": [find out which release my machine has]
  "5.9 15.2": [can I have the system in Spanish]
  "5.13": [is there something like Skype for making calls]
  "5.14": [my wifi isn't working, wirless adapter not recognised]
  "6.2 6.2.1 6.2.2": [why are releases named after Toy Story characters]
  "6.3 6.6": [what is sid]
  "6.9 7.13": [how do I get the sources]
  "6.12": [host my own package repo]
  "7.12": [stop one package from being upgraded, pin a pakage at its version]
  "7.15": [I want to make my own .deb]
  "8.3": [list everything that is installed]
  "8.4": [which files did this package put on my disk]
  "8.5": [which package does this file belong to]
  "8.6": [clean up leftover dependencies]
  "9.1 9.1.1 9.1.2": [how do I upgrade everything]
  "9.3": [free up disk space used by downloaded packages]
  "9.4": [history of what was installed and when]
  "9.5": [unattended upgrades, can updates install by themselves]
  "9.6": [cache updates for a whole office of computers]
  "10.1 10.2": [compile my own kernal]
  "10.4": [get rid of previous kernels]
  "11.1": [set the default to A4]
  "11.2": [let a normal user use the sound card]
  "11.11": [change the default editor]
  "12.2 12.2.1 12.2.2": [where can I ask other people for help]
  "12.5": [I found a defect and want to tell someone, how to file a bug reprot]
  "13.1": [I'd like to join the team]
  "13.3 13.3.1 13.3.2": [where can I donate money, do you take donations]
  "14.1": [am I allowed to charge for copies on disc]
unanswered:
  [
    How do I set up a firewall?,
    How do I reset my root password?,
    Does Steam run on it?,
    How do I resize a partition?,
    My screen flickers,
    How do I configure nginx?,
    Where is my parcel?,
    Do you sell T-shirts?,
    How do I install Windows 11?,
    What is the best pizza topping?,
    Is my horse safe in the stable?,
    How do I connect bluetooth headphones?,
    Can I get a refund?,
    How do I write a for loop in Python?,
    What are your opening hours?,
    How do I take a screenshot?,
  ]
