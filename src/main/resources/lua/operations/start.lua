-- (nothing) -> running
-- Arguments: most that may run, id, its list ('replays' or 'discards'), source, filters, messages a second, matched,
--            the caller's scope or '', and any further fields with their values
-- Returns:   {fields, of which there are none when too many are running}

local maxRunning, id, list, source, filters, perSecond, matched, scope = take(8)
if redis.call('ZCARD', keys.runningJobs) >= tonumber(maxRunning) then
  return { {} }
end

for _, member in ipairs(redis.call('ZRANGE', keys[list], 0, 2 * maxRunning)) do
  if redis.call('EXISTS', keys.replay(member:sub(15))) == 0 then
    redis.call('ZREM', keys[list], member) -- it has expired
  end
end
redis.call('HSET', keys.replay(id), 'state', 'running', 'list', list, 'source', source, 'filters', filters,
  'perSecond', perSecond, 'matched', matched, 'scope', scope, 'started', now, 'due', now, unpack(ARGV, nextArgument))
redis.call('ZADD', keys[list], 0, position(now, id))
redis.call('ZADD', keys.runningJobs, now, id)
return { redis.call('HGETALL', keys.replay(id)) }
