/** A keyboard or a clipboard may give the same password in another Unicode form, or with a space at its end. */
function normal(password: string): string {
  return password.normalize('NFKC').trim();
}

/** Argon2id at the library's default cost. */
export async function hashPassword(password: string): Promise<string> {
  return (await import('@node-rs/argon2')).hash(normal(password));
}

/** Those of `holders` whose password this is. With none to try it works as long, so the time does not tell who has an account. */
export async function withPassword<Holder extends { password?: string }>(
  holders: Holder[],
  password: string,
): Promise<Holder[]> {
  const { verify } = await import('@node-rs/argon2');
  if (!holders.some((holder) => holder.password)) await hashPassword(password);
  const matching: Holder[] = [];
  for (const holder of holders)
    if (holder.password && (await verify(holder.password, normal(password)))) matching.push(holder);
  return matching;
}
