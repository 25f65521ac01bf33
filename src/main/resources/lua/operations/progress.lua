-- running -> running | done: notes a step. Its replays count even if the lease has passed on.
-- Arguments: id, owner, replayed, failed, 'on' | 'again' | 'done', the cursor for 'on', pause
-- Returns:   {}
local CATCH_UP = 200 -- milliseconds of lateness that are made up for, so that the rate holds

local id, owner, replayed, failed, outcome, cursor, pause = take(7)
local job = keys.replay(id)
local state, leasedTo, due = unpack(redis.call('HMGET', job, 'state', 'owner', 'due'))
if state then
  redis.call('HINCRBY', job, 'replayed', replayed)
end
if state ~= 'running' or leasedTo ~= owner then
  return {}
end

redis.call('HINCRBY', job, 'failed', failed)
if outcome == 'done' then
  redis.call('HSET', job, 'state', 'done')
  redis.call('ZREM', keys.runningReplays, id)
  redis.call('PEXPIRE', job, retention)
  return {}
elseif outcome == 'on' then
  redis.call('HSET', job, 'cursor', cursor)
end
due = math.max(tonumber(due), now - CATCH_UP) + pause
redis.call('HSET', job, 'due', due)
redis.call('ZADD', keys.runningReplays, due, id)
return {}
