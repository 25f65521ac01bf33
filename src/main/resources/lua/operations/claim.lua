-- Leases the running job whose next step has been due for longest. 
-- Arguments: owner, lease
-- Returns:   {id, fields}, or {} when none is due

local owner, lease = take(2)
local id = redis.call('ZRANGEBYSCORE', keys.runningJobs, '-inf', now, 'LIMIT', 0, 1)[1]
if not id then
  return {}
end
redis.call('ZADD', keys.runningJobs, now + lease, id)
redis.call('HSET', keys.replay(id), 'owner', owner)
return { id, redis.call('HGETALL', keys.replay(id)) }
