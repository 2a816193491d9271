# Model-written, pages and questions alike. A section is [heading, text, ...questions that it answers].
part: tuning
pages:
  Your account:
    - [
        Passwords,
        "Choose Forgot password on the sign-in page and we will email you a link, which works for one hour. After five wrong attempts the account is locked for 15 minutes.",
        "I can't log in",
        "locked out of my acount",
        "how do i reset my pasword",
      ]
    - [
        Two-step verification,
        "Turn it on under Settings, Security. Any authenticator app works. Keep the ten recovery codes somewhere safe, in case you lose your phone.",
        "Do you support 2FA?",
        "I lost the phone with my authenticator",
      ]
    - [
        Closing an account,
        "The owner can delete a workspace under Settings, Danger zone. Its data is erased after 30 days.",
        "How do I remove everything and leave for good?",
        "delete my account",
      ]
  Billing:
    - [
        Plans,
        "Free covers three people. Team is $8 a person each month, and Business is $15. Paying yearly saves 20 %.",
        "How much does it cost?",
        "is there a discount for annual billing",
        "pricing",
      ]
    - [
        Cancelling,
        "You can end your subscription at any time under Settings, Billing. It stays active until the end of the period that you paid for. We do not refund part of a period.",
        "I want to stop paying",
        "Can I get my money back for the rest of the month?",
      ]
    - [
        Invoices,
        "Every invoice is under Settings, Billing, as a PDF. Add your VAT number there and it appears on the next one.",
        "Where do I find my receipts?",
        "my accountant needs our tax id on the bill",
      ]
    - [
        Payment methods,
        "We take Visa, Mastercard and American Express. Business customers on a yearly plan may pay by bank transfer.",
        "Can I use Amex?",
        "do you accept wire payments",
      ]
  Working together:
    - [
        Inviting people,
        "Open Members and enter their email addresses. Guests can see only the boards that you share with them, and are free.",
        "How do I add a colleague?",
        "can a client look at just one project",
      ]
    - [
        Export,
        "Any board can be downloaded as CSV or JSON from its menu. Attachments come in a separate ZIP file.",
        "Can I get my data out into Excel?",
        "how to back up my boards",
      ]
    - [
        Notifications,
        "Choose which emails you get under Settings, Notifications. Quiet hours pause them all overnight.",
        "You send me way too much mail",
        "turn off alerts at night",
      ]
    - [
        "",
        "Boardly runs in any recent browser, and has apps for iOS and Android. The apps work offline and sync when you reconnect. Files of up to 250 MB can be attached to a card.",
        "Is there an iPhone version?",
        "does it work without internet",
        "what's the upload size limit",
      ]
  Security:
    - [
        Where data is kept,
        "Our servers are in Frankfurt. Data is encrypted in transit and at rest, and we are certified to ISO 27001.",
        "Is my information stored in the EU?",
        "do you use encryption",
      ]
    - [
        Error E4012,
        "This means that the board was changed by someone else while you were offline. Reload to merge both versions.",
        "E4012",
        "what does e4012 mean",
      ]
unanswered:
  [
    Does it integrate with Jira?,
    Is there a dark mode?,
    Do you have an API?,
    Can I change the language to French?,
    Who is your CEO?,
    Do you have a Gantt chart?,
    Are there keyboard shortcuts?,
    Can I host it on my own hardware?,
    What are your plans for the weekend?,
    How do I export cheese to Japan?,
    My flight was cancelled,
    Write me a poem,
    How do I reset my router?,
    Do you have an affiliate programme?,
    Can I track time on tasks?,
    Where is your office?,
    Can boards have a background picture?,
    Are your servers powered by renewable energy?,
    Is the Android app open source?,
    Can invoices be in Japanese yen?,
    Do guests get a birthday badge?,
    Can I print a card?,
    Is there a plan for charities?,
    Can notifications play a custom sound?,
  ]
