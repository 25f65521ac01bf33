-- Removes the correlation entries of records that have expired, which Redis cannot do by itself.
-- Arguments: most to look at, length of a term
-- Returns:   {how many were looked at}

local count, termLength = take(2)
local members = redis.call('ZRANGEBYSCORE', keys.correlationChecks, '-inf', now, 'LIMIT', 0, count)
for _, member in ipairs(members) do
  local accepted, id = member:sub(termLength + 1):match('^(%d+):(.*)$')
  if redis.call('HGET', keys.record(id), 'accepted') == accepted then
    local left = redis.call('PTTL', keys.record(id))
    redis.call('ZADD', keys.correlationChecks, now + (left < 0 and retention or left) + 1, member)
  else
    redis.call('ZREM', keys.correlations, member)
    redis.call('ZREM', keys.correlationChecks, member)
  end
end
return { #members }
