-- Makes the record of a run that an operator is about to start under a new stamp, so that its outcome can be read. That is
-- a confirmed message that is sent again, whose own record then names the run in a:<queue>, or a dead letter with no id.
-- Item:   id, stamp, digest, fingerprint, queue, job
-- Result: 1, or 0 when Redis has no room. A dead letter frees more than this takes

-- include: redis/memory
-- include: redis/record
-- include: operations/job

local RECORD_BYTES = 512

-- The waybill keeps the events and the success of the run before.
local function link(own, queue, fingerprint)
  local earlier = keys.foreignRecord(redis.call('HGET', own, 'a:' .. queue) or '')
  if redis.call('HEXISTS', earlier, 'sent') == 1 then
    for n = 1, tonumber(redis.call('HGET', earlier, 'events')) do
      local happened = redis.call('HGET', earlier, 't' .. n)
      if happened then
        redis.call('HSET', own, eventFields(own, redis.call('HGET', own, 'events'), happened))
      end
    end
  end
  local first, latest = redis.call('HGET', own, 'd:' .. queue), redis.call('HGET', earlier, 'd:' .. queue)
  if latest and latest:find('^handled') and (not first or first:find('^lost')) then
    redis.call('HSET', own, 'd:' .. queue, latest)
  end
  redis.call('HSET', own, 'a:' .. queue, fingerprint)
  local left = redis.call('PTTL', own)
  if left >= 0 and left < tonumber(retention) then
    redis.call('PEXPIRE', own, retention)
  end
end

return forEachItem(6, function(id, _, _, fingerprint, queue, job)
  local run = keys.foreignRecord(fingerprint)
  memoryLeft = memoryLeft - RECORD_BYTES
  if redis.call('EXISTS', run) == 1 then
    return 1
  elseif id ~= '' and memoryLeft < 0 then
    return 0
  end
  redis.call('HSET', run, 'of', id)
  redis.call('PEXPIRE', run, retention)
  markWithJob(run, 'j:' .. queue, job)
  if id ~= '' and redis.call('EXISTS', keys.record(id)) == 1 then
    addEvent(run, 'sent-again', false, queue)
    link(keys.record(id), queue, fingerprint)
  end
  return 1
end)
