// What customers and models say when they are not asking or answering, in the widget's languages and a few more.
// These decide only where a turn's record cannot: a tenant with one agent, say, makes no routing call to mark a greeting.
// Case, accents and punctuation do not matter. A line is a language, and commas part its phrases.

export const THANKS = `
thanks, thank you, thank u, thankyou, thx, cheers, appreciate it, appreciated, that helps, that helped, that works, that worked, it works, it worked, that answers my question
danke, dankeschön, hat geholfen, hat geklappt
merci, ça marche
gracias
grazie
obrigado, obrigada, valeu
bedankt, dank je, dank u, dankjewel, dankuwel
dziękuję, dzięki, teşekkürler, teşekkür ederim, takk, kiitos, спасибо, дякую, terima kasih, धन्यवाद, 감사합니다, 고마워요
شكرا, תודה
ありがとう, 助かりました, 解決しました, 谢谢, 謝謝, 感谢, 多谢, 解决了`;

/** These thank only where they stand alone. */
export const PRAISE = `
great, perfect, awesome, brilliant, excellent, helpful, solved, sorted, perfekt, super, prima, parfait, génial, perfecto, genial, perfetto, ottimo, perfeito, ممتاز, מעולה, tak, tack, ty, dank`;

/** Greetings, goodbyes and assent, and the words that pad them and thanks. */
export const PLEASANTRIES = `
hi, hello, hey, hiya, yo, good morning, good afternoon, good evening, good night, there, how are you, who are you, what can you do, anyone, anybody, is anyone, are you there, bye, goodbye, see you, have a nice day, have a good day, have a great day, ok, okay, yes, yeah, yep, sure, no, nope, please, never mind, cool, nice, good, got it, i see, that s all, that s, that is, that was, very, really, so, much, many, a lot, again, now, for, your help, the help, the info, the information, the answer, all, help, test, friend, my friend, team, everyone, guys, alright, all right, understood, makes sense, will do, good to know, then, exactly, just, what i needed, what i needed to know, what i wanted, what i was looking for, that s it, that is it, everything, nothing else, i m good, i am good, all set, i m all set, today, you too, you ve been, you have been, quick, the quick, anyway
hallo, guten tag, guten morgen, guten abend, moin, servus, grüß gott, wie geht s, wie geht es dir, tschüss, auf wiedersehen, ja, nein, bitte, alles klar, trotzdem, vielen, schön, sehr, das, für die hilfe
bonjour, bonsoir, salut, coucou, ça va, au revoir, bonne journée, oui, non, d accord, beaucoup, bien, c est, s il vous plaît, pour votre aide
hola, buenos días, buenas tardes, buenas noches, buenas, qué tal, cómo estás, adiós, hasta luego, sí, vale, muchas, por favor, por la ayuda
ciao, salve, buongiorno, buonasera, arrivederci, va bene, mille, tante, per favore
olá, oi, bom dia, boa tarde, boa noite, tudo bem, tchau, sim, não, muito
hoi, goedemorgen, goedemiddag, goedenavond, doei, tot ziens, nee, wel, hartelijk, alstublieft
cześć, dzień dobry, bardzo, merhaba, çok, hej, hei, så mycket, привет, здравствуйте, добрый день, большое, да, нет, halo, नमस्ते, 안녕하세요
مرحبا, أهلا, السلام عليكم, صباح الخير, مساء الخير, مع السلامة, نعم, لا, جزيلا, لك, שלום, היי, בוקר טוב, ערב טוב, להתראות, כן, לא, רבה
こんにちは, こんばんは, おはよう, さようなら, はい, いいえ, どうも, ございます, ございました, 你好, 您好, 早上好, 再见, 在吗, 好的, 非常, 你, 您`;

/** They turn thanks into a refusal or a complaint. */
export const DENIALS =
  'no, not, nope, nothing, but, anyway, trotzdem, t, nein, nicht, nichts, aber, non, pas, mais, pero, nada, não, mas, nee, niet, maar, ma, нет, не, لا, לא, いいえ, 不';

export const COMPLAINTS = `
didn t help, did not help, doesn t help, does not help, not helpful, no help, useless, not what i asked, not what i meant, that s wrong, that is wrong, wrong answer, doesn t answer, didn t answer, that didn t work, that did not work, thanks for nothing
hilft nicht, hilft mir nicht, nicht geholfen, nicht hilfreich, das ist falsch
ne m aide pas, n aide pas, pas aidé, c est faux
no me ayuda, no ayuda, no me sirve, no me ayudó
non mi aiuta, non aiuta, não ajudou, não ajuda, helpt niet, niet geholpen, не помогло
لم يساعد, לא עזר, לא עוזר, 役に立たな, 没有帮助, 没用`;

export const PEOPLE = `
human, person, agent, operator, representative, someone, somebody, staff, manager, advisor, customer service, support
mensch, menschen, mitarbeiter, mitarbeiterin, berater, jemandem, kundendienst, kundenservice
humain, personne, conseiller, quelqu un, service client
humano, persona, agente, asesor, alguien, operador, operatore, umano, qualcuno, pessoa, atendente, alguém
mens, medewerker, persoon, iemand, człowiekiem, konsultantem, оператор, оператором, человеком
موظف, شخص, إنسان, נציג, אדם, 担当者, オペレーター, 人間, 人工, 真人, 客服`;

export const TALKING = `
talk to, talk with, speak to, speak with, chat with, chat to, connect me, transfer me, put me through, get me, contact
sprechen, reden, verbinden, verbinde
parler, hablar, parlare, falar, spreken, praten, rozmawiać, porozmawiać, поговорить, позовите, соедините
التحدث, أتحدث, לדבר, 話し, 繋い, つない, 代わ, 转, 找, 联系`;

/** The rest of a request for a person. */
export const WANTING = `
i, me, you, we, a, an, the, to, with, of, your, can, could, may, would, d, like, want, wanna, need, let, get, have, give, just, real, live, actual, being, instead, member, team, rather
ich, möchte, will, würde, gerne, gern, kann, mit, einem, einer, echten, mich, sie
je, veux, voudrais, souhaite, puis, à, un, une, vrai, vraie, avec
quiero, quisiera, necesito, puedo, con, una, voglio, vorrei, posso, quero, gostaria, preciso, de, com, um, uma
ik, wil, graag, met, een, echte, chcę, z, я, хочу, с, живым, أريد, مع, إلى, אני, רוצה, עם
と, に, を, たい, です, て, って, ください, お願いします, 我, 要, 想, 请`;

/** How a model opens its reply to a message that only closes the matter. */
export const PARTINGS = `
you re welcome, you are welcome, you re very welcome, you re most welcome, my pleasure, glad i could, glad to hear, glad that, glad it, happy i could, sounds good, sounds great, sounds like a plan, have a nice, have a good, have a great, have a lovely, have a wonderful, take care, goodbye
gern geschehen, gerne geschehen, freut mich, schönen tag, de rien, je vous en prie, avec plaisir, bonne journée
de nada, un placer, me alegra, prego, di nulla, buona giornata, por nada, fico feliz, graag gedaan, fijne dag
nie ma za co, рад помочь, عفوا, على الرحب, בשמחה, אין בעד מה, どういたしまして, 不客气, 不用谢`;

/** How a model asks for something that it needs before it can help. */
export const INQUIRIES = `
could you, can you tell, can you give, can you provide, can you share, can you confirm, can you clarify, can you describe, please provide, please tell me, please share, please give me, please confirm, which one, which order, which of, what is your, what s your, may i have, do you mean, did you mean
könnten sie, können sie mir, kannst du mir, bitte nennen sie, wie lautet, meinen sie, pourriez vous, pouvez vous me, quel est votre
podría, podrías, puede indicarme, puedes indicarme, cuál es tu, cuál es su, potrebbe, potresti, poderia, pode me informar, kunt u, kun je
czy możesz, уточните, هل يمكنك, תוכל, 教えていただけ, 教えてください, 请提供, 请告诉`;

/** How a model says that it has no answer. */
export const IGNORANCE = `
don t know, do not know, don t have information, don t have any information, don t have that information, don t have details, don t have any details, don t have enough information, don t have specific, don t have access, do not have information, do not have any information, do not have that information, no information, couldn t find, could not find, can t find, cannot find, unable to find, able to find any, can t help, cannot help, unable to help, not able to help, can t answer, cannot answer, i m not sure, i am not sure, unable to answer, not able to answer, wasn t able to find, don t have info, don t have the ability, don t have the information, don t have that detail, don t see any information, don t see anything, don t mention, do not mention, doesn t mention, does not mention, i can only help with, i can only assist with
weiß ich nicht, weiß ich leider nicht, ich weiß nicht, keine information, keine informationen, keine angaben, nicht finden, nichts finden, nichts gefunden, nicht helfen, nicht weiterhelfen, nicht beantworten
je ne sais pas, pas d information, pas d informations, aucune information, pas trouvé, ne trouve pas, ne peux pas vous aider, ne dispose pas
no lo sé, no tengo información, no tengo esa información, no dispongo, no encuentro, no he encontrado, no encontré, no puedo ayudar, no puedo ayudarte
non lo so, non ho informazioni, non ho trovato, non posso aiutarti, não sei, não tenho informações, não tenho essa informação, não encontrei, não posso ajudar
weet ik niet, ik weet niet, geen informatie, niet vinden, niet helpen, nie wiem, nie mam informacji, не знаю, нет информации
لا أعرف, ليس لدي معلومات, لا تتوفر, لم أجد, אין לי מידע, לא מצאתי, לא יודע
わかりません, 分かりません, 情報がありません, 情報はありません, 見つかりません, お答えできません, 不知道, 不清楚, 没有相关, 没有找到, 找不到, 无法回答`;
