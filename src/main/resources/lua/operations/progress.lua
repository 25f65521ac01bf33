-- running -> running | done: notes a step. Its count goes with its cursor, so a step that is taken again counts once.
-- Arguments: id, owner, failed, 'on' | 'again' | 'done', the cursor for 'on', pause,
--            why it has to go again or some have failed, or ''
-- Returns:   {}

local CATCH_UP = 200 -- milliseconds of lateness that are made up for, so that the rate holds

local id, owner, failed, outcome, cursor, pause, why = take(7)
local job = keys.replay(id)
local state, leasedTo, due = unpack(redis.call('HMGET', job, 'state', 'owner', 'due'))
if leasedTo ~= owner then
  return {}
end

redis.call('HDEL', job, 'waitingFor')
if outcome == 'again' then
  redis.call('HSET', job, 'waitingFor', why)
else
  redis.call('HINCRBY', job, 'failed', failed)
  redis.call('HSET', job, 'cursor', cursor)
  if why ~= '' then
    redis.call('HSET', job, 'lastError', why)
  end
end
if state == 'running' and outcome == 'done' then
  redis.call('HSET', job, 'state', 'done', 'ended', nowText)
  redis.call('ZREM', keys.runningJobs, id)
  redis.call('PEXPIRE', job, retention)
elseif state == 'running' then
  due = math.max(tonumber(due), now - CATCH_UP) + pause
  redis.call('HSET', job, 'due', due)
  redis.call('ZADD', keys.runningJobs, due, id)
end
return {}
