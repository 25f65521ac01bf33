-- Returns: {pending, scheduled, parked, bytes, age of the oldest pending message}

local oldest = redis.call('ZRANGE', keys.pending, 0, 0)[1]
return {
  redis.call('ZCARD', keys.pending),
  redis.call('ZCARD', keys.scheduled),
  redis.call('ZCARD', keys.parked),
  redis.call('HGET', keys.meta, 'bytes') or 0,
  oldest and math.max(0, now - oldest:sub(1, 13)) or 0,
}
