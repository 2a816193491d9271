# Model-written, pages and questions alike. A section is [heading, text, ...questions that it answers].
part: held out
pages:
  Your stay:
    - [
        Check-in and check-out,
        "Rooms are ready from 15:00 and must be left by 11:00. A late departure, until 14:00, costs €25.",
        "What time can I get into my room?",
        "can we stay a bit longer on the last day",
        "chekout time?",
      ]
    - [
        Luggage,
        "Reception keeps your bags free of charge before you arrive and after you leave.",
        "Can I drop off my suitcase early?",
        "somewhere to store our stuff until the flight",
      ]
    - [
        Breakfast,
        "The buffet is served from 6:30 to 10:30 and costs €18. There are vegan and gluten-free choices.",
        "When can I eat in the morning?",
        "I'm coeliac, is there anything for me at breakfast",
        "brekfast price",
      ]
    - [
        Pets,
        "Dogs and cats under 15 kg are welcome for €20 a night. Assistance animals stay free.",
        "Can my puppy come along?",
        "are animals allowed",
      ]
    - [
        Internet,
        "Wi-Fi is free throughout the building. The password is on your key card holder.",
        "How do I get online?",
        "wifi code",
      ]
    - [
        Smoking,
        "All rooms are non-smoking, and we charge €200 for cleaning if you do. You may smoke on the roof terrace.",
        "Where can I have a cigarette?",
        "is vaping or smoking ok in the room",
      ]
  Bookings:
    - [
        Can I cancel my booking?,
        "Flexible rates can be cancelled free until 18:00 on the day before arrival. Saver rates are not refundable.",
        "Our trip fell through, do I get my money back?",
        "cancelation policy",
      ]
    - [
        Do you take a deposit?,
        "We hold €100 on your card at arrival, and release it within five days of departure.",
        "Why is there a pending charge of 100 euros?",
        "when do I get the security hold back",
      ]
    - [
        Can children stay?,
        "Children under six stay free in their parents' room. Cots are free, and an extra bed is €30.",
        "Do you have a crib for our baby?",
        "does my toddler cost extra",
      ]
  Getting here:
    - [
        From the airport,
        "Take the S1 train to Central Station, which takes 25 minutes, then walk 300 metres. A taxi is about €45.",
        "My plane lands at noon, how do I reach you?",
        "how much is a cab",
      ]
    - [
        By car,
        "Our garage has 40 spaces at €22 a day, four with chargers for electric vehicles. The height limit is 2 metres.",
        "Is there parking?",
        "can I plug in my Tesla",
      ]
  Facilities:
    - [
        Pool and gym,
        "Both are on the fifth floor, open from 7:00 to 22:00, and free for guests. Towels are provided.",
        "Can I go for a swim?",
        "is there a place to work out",
      ]
    - [
        Laundry,
        "Hand in clothes by 9:00 and they are back the same evening. Every room has an iron.",
        "I need my shirts washed",
        "can I press my suit",
      ]
unanswered:
  [
    Do the rooms have air conditioning?,
    Can I hold a wedding there?,
    Is there a loyalty programme?,
    Do you have a sea view?,
    I left my watch in the room,
    Are you hiring?,
    What museums are worth seeing?,
    Do you have meeting rooms?,
    How do I train my dog to sit?,
    Can I pay by check?,
    What is the capital of Peru?,
    Is there a doctor on call?,
    Can you book me theatre tickets?,
    How do I pool money with friends?,
    Is there a safe?,
    Who owns the hotel?,
    Is the pool salt water?,
    Is the coffee at breakfast organic?,
    Do you offer dog walking?,
    Is the garage guarded by cameras?,
    Does the gym have yoga classes?,
    Do rooms have a balcony?,
  ]
