-- running -> cancelled
-- Arguments: id
-- Returns:   {1, or 0 when it is not running}
local id = take(1)
if redis.call('ZREM', keys.runningJobs, id) == 0 then
  return { 0 }
end
redis.call('HSET', keys.replay(id), 'state', 'cancelled', 'ended', nowText)
redis.call('PEXPIRE', keys.replay(id), retention)
return { 1 }
