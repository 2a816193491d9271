export interface AccountWords {
  done: string;
  unknown: string;
  notDone: string;
  rest: string;
}

const ENGLISH: AccountWords = {
  done: 'Done',
  unknown: 'May have gone through',
  notDone: 'Not done',
  rest: 'Anything else that you asked for',
};

/** The widget's languages. */
const TRANSLATIONS = new Map<string, AccountWords>([
  ['ar', { done: 'ما تم', unknown: 'ما قد يكون تم', notDone: 'ما لم يتم', rest: 'أي شيء آخر طلبته' }],
  [
    'de',
    {
      done: 'Erledigt',
      unknown: 'Möglicherweise ausgeführt',
      notDone: 'Nicht erledigt',
      rest: 'Alles Weitere aus Ihrer Anfrage',
    },
  ],
  [
    'es',
    {
      done: 'Hecho',
      unknown: 'Puede que se haya hecho',
      notDone: 'Sin hacer',
      rest: 'Cualquier otra cosa que hayas pedido',
    },
  ],
  ['fr', { done: 'Fait', unknown: 'Peut-être effectué', notDone: 'Non fait', rest: 'Le reste de votre demande' }],
  ['he', { done: 'בוצע', unknown: 'ייתכן שבוצע', notDone: 'לא בוצע', rest: 'כל דבר אחר שביקשת' }],
  ['it', { done: 'Fatto', unknown: 'Forse eseguito', notDone: 'Non fatto', rest: 'Il resto della tua richiesta' }],
  ['ja', { done: '完了', unknown: '実行された可能性あり', notDone: '未完了', rest: 'その他のご依頼' }],
  ['nl', { done: 'Gedaan', unknown: 'Mogelijk uitgevoerd', notDone: 'Niet gedaan', rest: 'De rest van het verzoek' }],
  ['pt', { done: 'Feito', unknown: 'Pode ter sido feito', notDone: 'Não feito', rest: 'O restante do seu pedido' }],
  ['zh', { done: '已完成', unknown: '可能已执行', notDone: '未完成', rest: '您的其余请求' }],
]);

export function accountWords(locale = ''): AccountWords {
  return TRANSLATIONS.get(locale.toLowerCase().split(/[-_]/)[0] ?? '') ?? ENGLISH;
}
