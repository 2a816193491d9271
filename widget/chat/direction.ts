export const directionOf = (lang: string): 'ltr' | 'rtl' =>
  /^(ar|he|fa|ur|ps|yi|dv|ckb)\b/.test(lang) ? 'rtl' : 'ltr';
