# Small tenants of other trades, as a site first writes them: a few agents, and few intents or none.
# The messages are model-written and model-labelled. `none` holds what no agent of that tenant covers.
clinic:
  agents:
    appointments: { description: "Books, moves and cancels appointments with a doctor." }
    prescriptions: { description: Repeat prescriptions and questions about medicines. }
    results: { description: Results of blood tests and scans. }
    billing: { description: "Invoices, payments and insurance claims." }
  messages:
    appointments:
      [
        I need to see someone about my knee,
        can I come in on Thursday instead,
        is Dr Okafor free this week,
        "I can't make it tomorrow morning",
        need an apointment asap,
        my son needs a check-up,
        any slots left today?,
        please push my visit back an hour,
      ]
    prescriptions:
      [
        I'm running out of my inhaler,
        can I get more of my blood pressure pills,
        is it safe to take ibuprofen with warfarin,
        the pharmacy never got my refill,
        renew my perscription,
        what dose of amoxicillin should I take,
        I lost my tablets,
        need more insulin,
      ]
    results:
      [
        has my MRI come back,
        what was my cholesterol,
        did the lab send anything yet,
        I had an x-ray last week and heard nothing,
        are my blod tests ready,
        was the biopsy clear,
        when will I hear about the ultrasound,
        I'd like a copy of my lab report,
      ]
    billing:
      [
        I was charged twice,
        do you take Aetna,
        how much do I owe,
        can I pay in instalments,
        need a reciept for my employer,
        my insurer refused to cover it,
        why is the bill so high,
        which cards do you accept,
      ]
    none:
      [
        what's the weather like in Leeds,
        write me a poem about autumn,
        who won the match last night,
        I want to buy a bicycle,
        how do I reset my router,
        recommend a good film,
        are you hiring receptionists,
        translate this into French,
      ]
hotel:
  agents:
    bookings: { description: Room reservations., intents: [book a room, change my dates, cancel my stay] }
    housekeeping: { description: Cleaning and things for the room., intents: [I need more towels, clean my room] }
    dining: { description: The restaurant and room service., intents: [book a table, order breakfast] }
    transport: { description: "Taxis, the airport shuttle and parking.", intents: [get me a taxi] }
    maintenance: { description: Faults in the room., intents: [the air conditioning is broken] }
  messages:
    bookings:
      [
        do you have a double for the 14th,
        we'd like to stay one more night,
        our trip is off so we won't be coming,
        any vacancies this weekend,
        can I upgrade to a suite,
        cancle my reservaton,
        we arrive a day later than planned,
        how much is a night in June,
      ]
    housekeeping:
      [
        could we get an extra pillow,
        we're out of toilet paper,
        the sheets haven't been changed,
        please send up some shampoo,
        can someone empty the bins,
        need more towles,
        we need another blanket,
        nobody made the bed today,
      ]
    dining:
      [
        I'm hungry,
        can I get a burger sent up,
        dinner for two at eight,
        do you have vegan options,
        what time does the kitchen close,
        a bottle of wine to 204 please,
        is brekfast included,
        can I see the menu,
      ]
    transport:
      [
        I need a cab at six,
        where can I leave my car,
        how do I get to the terminal for my flight,
        is there a bus from the airport,
        can you arrange a ride downtown,
        is there a garage,
        book me a taxy,
        can I charge my electric car,
      ]
    maintenance:
      [
        the shower has no hot water,
        the TV won't turn on,
        it's freezing in here and the heater does nothing,
        a bulb has gone in the bathroom,
        the toilet is blocked,
        the tap is leaking,
        aircon not workign,
        my door lock is jammed,
      ]
    none:
      [
        what is the capital of Peru,
        help me with my tax return,
        tell me a joke,
        I want to refinance my mortgage,
        how do I train a puppy,
        what is 17 times 23,
        my knee hurts when I run,
        should I buy bitcoin,
      ]
telecom:
  agents:
    technical:
      {
        description: Fixes problems with broadband and mobile signal.,
        intents: [my internet is down, the wifi is slow, no signal],
      }
    billing: { description: Bills and payments., intents: [explain my bill, change my payment date] }
    plans:
      { description: "Changes of plan, upgrades and ending a contract.", intents: [upgrade my phone, I want to leave] }
  messages:
    technical:
      [
        the router has a red light,
        pages take forever to load,
        calls keep dropping,
        I can't get online,
        netflix buffers all evening,
        no conection since this morning,
        my texts aren't going through,
        only one bar at home,
      ]
    billing:
      [
        why did you take 80 pounds this month,
        my direct debit bounced,
        I've been overcharged,
        when is the money due,
        I have a new credit card,
        send me last months invoce,
        what is this extra fee,
        I can't afford to pay this week,
      ]
    plans:
      [
        I need more data each month,
        is there a cheaper tariff,
        I'm switching to another provider,
        when does my contract run out,
        can I get the new iPhone,
        cancel my subscripton,
        add a second line for my daughter,
        do you have an unlimited package,
      ]
    none:
      [
        how do I bake sourdough,
        book me a flight to Rome,
        who is the president of France,
        my cat is sick,
        what's a good name for a band,
        I need a plumber,
        when is the next full moon,
        sing me a song,
      ]
college:
  agents:
    admissions: { description: Applying to study here. }
    library: { description: Borrowing and returning books. }
  messages:
    admissions:
      [
        what grades do I need to get in,
        when is the deadline for next year's applications,
        do you accept international students,
        has my aplication been reviewed,
        can I transfer from another university,
        do I need a reference letter,
        I'd like to enrol in the nursing course,
        is there an entrance exam,
      ]
    library:
      [
        can I renew my loan,
        I have an overdue textbook,
        do you have a copy of Middlemarch,
        how many titles can I take out,
        I lost a book,
        whats the fine for late retruns,
        can I reserve a novel,
        where do I drop off what I borrowed,
      ]
    none:
      [
        my car won't start,
        order me a pizza,
        what's the football score,
        how do I lose weight,
        is it going to rain,
        I want to sell my house,
        my phone screen is cracked,
        play some jazz,
      ]
insurer:
  agents:
    claims: { description: Reports damage or theft and follows a claim., intents: [make a claim, I had an accident] }
    quotes: { description: Prices for new car and home insurance., intents: [get a quote] }
    policy:
      { description: Changes to an existing policy., intents: [change my address, add a driver, send my documents] }
    payments: { description: Premiums and refunds., intents: [pay my premium] }
  messages:
    claims:
      [
        someone rear-ended me,
        a pipe burst and flooded the kitchen,
        my bike was stolen,
        any news on the repair to my windscreen,
        we were burgled last night,
        whats the status of my cliam,
        a tree fell on the roof,
        I scraped a wall while parking,
      ]
    quotes:
      [
        how much to insure a Golf,
        I'm buying a flat and need cover,
        what would it cost for a new driver,
        can you beat my current insurer's price,
        I'd like an estimate,
        need a qoute for my van,
        what are your rates for contents cover,
        looking for cheap car insurance,
      ]
    policy:
      [
        I've moved house,
        put my wife on the car too,
        I need my certificate,
        I changed my surname,
        I've swapped my car for a new one,
        update my adress,
        remove my son from the cover,
        email me the paperwork,
      ]
    payments:
      [
        my card was declined,
        can I pay monthly,
        you took the money twice,
        when will I get my money back,
        I missed an instalment,
        change my bank detials,
        when is the next payment,
        I want to settle the balance,
      ]
    none:
      [
        how tall is Everest,
        recipe for lasagne please,
        teach me Spanish,
        best beaches in Portugal,
        my laptop won't boot,
        who wrote Hamlet,
        I need a haircut,
        what time is it in Tokyo,
      ]
werkstatt:
  language: de
  agents:
    termine: { description: Termine für Inspektion und Reparatur., intents: [Termin vereinbaren, Termin absagen] }
    reifen: { description: Reifen wechseln und einlagern., intents: [Winterreifen aufziehen] }
    rechnung: { description: Rechnungen und Zahlungen., intents: [Frage zur Rechnung, mit Karte bezahlen] }
  messages:
    termine:
      [
        Ich brauche einen Termin am Montag,
        Wann kann ich zur Inspektion kommen,
        Bitte meinen Termin verschieben,
        Mein Auto muss zur Reparatur,
        Haben Sie morgen noch Termine frei,
        Ich möchte den Werkstatttermin absagen,
      ]
    reifen:
      [
        Ich brauche neue Sommerreifen,
        Was kostet ein Reifenwechsel,
        Kann ich meine Räder einlagern,
        Mein Reifen ist platt,
        Sind meine Winterreifen noch gut,
        Bitte die Reifen wechseln,
      ]
    rechnung:
      [
        Die Rechnung ist zu hoch,
        Kann ich in Raten zahlen,
        Ich habe doppelt bezahlt,
        Bitte schicken Sie die Rechnung noch einmal,
        Ist meine Zahlung angekommen,
        Nehmen Sie Kreditkarten,
      ]
    none:
      [
        Wie wird das Wetter morgen,
        Erzähl mir einen Witz,
        Wer hat das Spiel gewonnen,
        Ich suche ein Rezept für Kuchen,
        Wie hoch ist die Zugspitze,
        Mein Hund ist krank,
      ]
tienda:
  language: es
  agents:
    pedidos: { description: Estado y entrega de los pedidos., intents: [dónde está mi pedido, cuándo llega mi paquete] }
    devoluciones: { description: Devoluciones y reembolsos., intents: [quiero devolver un producto] }
    cuenta: { description: La cuenta y la contraseña., intents: [olvidé mi contraseña, cambiar mi correo] }
  messages:
    pedidos:
      [
        Mi paquete no ha llegado,
        Cuándo entregan mi compra,
        Quiero saber el estado del pedido,
        El pedido lleva una semana de retraso,
        Ya enviaron mi paquete,
        Necesito el seguimiento de la entrega,
      ]
    devoluciones:
      [
        Quiero devolver estos zapatos,
        Cuándo recibiré el reembolso,
        Cómo hago una devolución,
        Quiero que me devuelvan el dinero,
        El producto llegó roto y lo quiero devolver,
        Cuánto tardan en reembolsar,
      ]
    cuenta:
      [
        No puedo entrar en mi cuenta,
        Necesito una contraseña nueva,
        Quiero borrar mi cuenta,
        Tengo otro correo electrónico,
        Me han bloqueado la cuenta,
        Cómo cambio la contraseña,
      ]
    none:
      [
        Qué tiempo hace en Madrid,
        Cuéntame un chiste,
        Quién ganó el partido,
        Busco una receta de paella,
        Cuál es la capital de Perú,
        Mi perro está enfermo,
      ]
wangdian:
  language: zh
  agents:
    wuliu: { description: 查询订单和快递, intents: [我的快递到哪了, 什么时候发货] }
    tuikuan: { description: 退货和退款, intents: [我要退货, 申请退款] }
    zhanghu: { description: 账户和密码, intents: [忘记密码, 修改手机号] }
  messages:
    wuliu: [快递怎么还没到, 我的订单发货了吗, 帮我查一下订单, 今天能发货吗, 快递单号是多少]
    tuikuan: [这件衣服我想退货, 退款什么时候到, 怎么申请退货, 我不想要了请退款, 退货运费谁出]
    zhanghu: [密码不记得了, 我的账户登录不了, 想换一个手机号, 怎么注销账户, 如何修改密码]
    none: [今天天气怎么样, 给我讲个笑话, 谁赢了比赛, 红烧肉怎么做, 我的猫生病了]
