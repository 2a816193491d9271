# Model-written, pages and questions alike. A section is [heading, text, ...questions that it answers].
part: held out
pages:
  Bills:
    - [
        Why is my bill higher than usual?,
        "The usual causes are cold weather, an estimated reading or the end of a fixed tariff. Send a reading and we will correct an estimate within two days.",
        "You charged me way too much this month",
        "why has my bill gone up",
      ]
    - [
        How do I change my Direct Debit?,
        "Change the amount or the date in your online account, at least five working days before it is due.",
        "Can you take the payment on the 28th instead?",
        "change direct debt amount",
      ]
    - [
        What if I am struggling to pay?,
        "Talk to us early. We can agree a repayment plan or a pause of up to three months, and our hardship fund gives grants.",
        "I lost my job and can't afford this",
        "I'm behind on payments",
      ]
    - [
        How do I get my credit back?,
        "If your balance is over one month's payment, ask for a refund in the app. It reaches your bank in ten days.",
        "I've overpaid, can I have the money?",
        "refnd of my balance",
      ]
  Meters:
    - [
        How do I send a meter reading?,
        "Type the digits before the decimal point into the app, or text them to 60123.",
        "Where do I submit the numbers from my meter?",
        "give a reading",
      ]
    - [
        Can I have a smart meter?,
        "Installation is free and takes about two hours. Someone over 18 must be at home.",
        "How long does fitting a smart meter take?",
        "do I need to be in when the engineer comes",
      ]
  Emergencies:
    - [
        What do I do in a power cut?,
        "Check your fuse box, then call 105, which is free and reaches your network operator.",
        "The lights just went out",
        "no electricity in the house",
        "blackout",
      ]
    - [
        What if I smell gas?,
        "Open the windows, turn off the supply at the meter, leave, and call 0800 111 999. Do not use switches or flames.",
        "I think there's a leak in the kitchen, it stinks of gas",
        "gas leak",
      ]
  Joining and leaving:
    - [
        I am moving home,
        "Tell us two days ahead, and take readings on the day. You can take your tariff to the new address.",
        "We're relocating next month",
        "just bought a new house, what do I need to do",
      ]
    - [
        Is there an exit fee?,
        "Fixed tariffs cost £50 for each fuel if you leave more than 49 days before the end. Variable tariffs have none.",
        "Will I be penalised for switching supplier?",
        "cost to end my contract early",
      ]
    - [
        Is your electricity green?,
        "All of it is matched by wind, solar and hydro generation in Britain.",
        "Do you use fossil fuels?",
        "is it renewable",
      ]
    - [
        Do you buy power from solar panels?,
        "Yes, at 15p for each kWh that you export. You need a smart meter and an MCS certificate.",
        "Can I sell what my roof generates?",
        "feed-in rate",
      ]
unanswered:
  [
    Do you repair boilers?,
    Do you offer broadband?,
    Is there a referral bonus?,
    Can I get my bills in braille?,
    Who founded the company?,
    My water has been cut off,
    How many feet are in a meter?,
    What is my credit score?,
    Do you sponsor football teams?,
    How do I change my email address?,
    Recommend a moving film,
    Do you install heat pumps?,
    Is green tea good for you?,
    Can I add my partner to the account?,
    What time is it in Tokyo?,
    Do you supply businesses?,
    Who manufactures your smart meters?,
    Can my bill be sent in Welsh?,
    Does the app work on a smartwatch?,
    Is your gas from Norway?,
    Do wind farms harm birds?,
    Can I paint my meter box?,
  ]
