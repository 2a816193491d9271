/** A submission with one tool, "points". It is an A2A card, since an OpenAPI document takes a child process to read. */
export function rewardsCard(url: string, description = 'Points') {
  const document = {
    name: 'Rewards',
    description: 'Reward points',
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
    skills: [{ id: 'points', name: 'Points', description, tags: [] }],
  };
  return { protocol: 'a2a_peer', agent_id: 'rewards', document };
}
