-- Returns: {the fields '<messages | bytes | blocked | gaps> <queue>'}

return { redis.call('HGETALL', keys.orderTotals) }
