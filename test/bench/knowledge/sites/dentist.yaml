# Model-written, pages and questions alike. A section is [heading, text, ...questions that it answers].
part: tuning
pages:
  Appointments:
    - [
        How do I book an appointment?,
        "Call 020 7946 0000 or use the online diary. New patients need a 40-minute first visit.",
        "I'd like to come in next week, how do I set that up?",
        "can i schedule online",
        "how to make an apointment",
      ]
    - [
        Can I cancel or move my appointment?,
        "Give us 24 hours' notice and there is no charge. Later cancellations and missed visits cost £35.",
        "Something came up and I can't make it tomorrow",
        "is there a no-show fee?",
        "need to reschedule",
      ]
    - [
        What are your opening hours?,
        "Monday to Friday from 8:00 to 18:00, and Saturday from 9:00 to 13:00. We are closed on Sundays and bank holidays.",
        "Are you open at the weekend?",
        "what time do you close",
        "when r u open",
      ]
    - [
        What should I do in an emergency?,
        "For severe pain, swelling or a knocked-out tooth, phone us at 8:00 for a same-day slot. At night, call 111.",
        "My tooth is killing me, can someone see me today?",
        "my face is swollen and it hurts",
      ]
  Fees:
    - [
        How much is a check-up?,
        "An examination costs £55, X-rays included. A visit to the hygienist costs £70.",
        "What do you charge for a routine exam?",
        "price of a cleaning",
      ]
    - [
        Do you accept insurance?,
        "We work with Bupa, AXA and Denplan, and claim from them directly. With other insurers, you pay and we give you a receipt.",
        "Am I covered with AXA?",
        "will my health plan pay for it",
      ]
    - [
        Can I pay in instalments?,
        "Treatment over £500 can be spread over 12 months with no interest, after a credit check.",
        "I can't afford it all at once",
        "do you offer financing",
        "monthly payments possible?",
      ]
  Treatments:
    - [
        Do you whiten teeth?,
        "Yes. Home whitening with custom trays costs £295 and takes two weeks.",
        "My teeth are yellow, can you help?",
        "do you do bleaching",
      ]
    - [
        Do you treat children?,
        "We see children from their first tooth. Check-ups are free under the age of 12 when a parent is our patient.",
        "Can I bring my 4 year old?",
        "do you take kids",
      ]
    - [
        I am nervous. Can you help?,
        "Tell us when you book and we will allow extra time. Sedation is available for longer treatments.",
        "I'm terrified of dentists",
        "can you put me to sleep for it",
      ]
    - [
        What can I eat after an extraction?,
        "Keep to soft, cool food for 24 hours. Do not smoke, rinse or drink through a straw on the first day.",
        "Just had a tooth pulled, is pizza ok?",
        "can I smoke after having a tooth out",
      ]
  Visiting:
    - [
        Where can I park?,
        "There are six free spaces behind the building, and a paid car park on Mill Street.",
        "Is there somewhere to leave my car?",
        "parking",
      ]
    - [
        Is the practice accessible?,
        "There is a ramp at the entrance, and two surgeries are on the ground floor.",
        "I use a wheelchair, can I get in?",
        "are there stairs",
      ]
unanswered:
  [
    Do you fit braces?,
    Are you hiring dental nurses?,
    Can I get a copy of my records?,
    Do you have wifi in the waiting room?,
    Does anyone there speak Polish?,
    Which toothpaste is best?,
    Can I bring my dog?,
    How do I make a complaint?,
    Can you recommend a good book?,
    Is there a park nearby where I can eat lunch?,
    Do you sell gift vouchers?,
    How long have you been in business?,
    "What's the weather like tomorrow?",
    How much is a train ticket to Leeds?,
    Can you check my spelling?,
    Do you do botox?,
    Is whitening safe in pregnancy?,
    Do you take credit cards for check-ups?,
    Is the parking lit at night?,
    Which insurance company is the cheapest?,
    Are your X-rays digital?,
    Do children get stickers?,
    Can I request a female dentist for my appointment?,
    Who makes your sedation drugs?,
  ]
