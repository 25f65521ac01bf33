-- -> requeued | delayed | dead | rejected: spends an attempt, and notes the step that the broker is owed.
-- Item:   id, stamp, digest, fingerprint, queue, owner, new state, retry delay, error,
--         the trace of a dead letter, or the exchange that a rejected message goes to
-- Result: 1, or 0 when the lease has passed to another

-- include: redis/memory
-- include: redis/tally
-- include: redis/record
-- include: inbox/delivery

-- A trace waits here until its dead letter has come through the broker. While none are collected, the oldest give way.
local MOST_TRACES = 5000
local function keepTrace(fingerprint, trace)
  memoryLeft = memoryLeft - #trace
  if memoryLeft > 0 then
    redis.call('SET', keys.trace(fingerprint), trace, 'PX', retention)
    redis.call('ZADD', keys.traces, nowText, fingerprint)
    redis.call('PEXPIRE', keys.traces, retention)
    if redis.call('ZCARD', keys.traces) > MOST_TRACES then
      redis.call('DEL', keys.trace(redis.call('ZPOPMIN', keys.traces)[1]))
    end
  end
end

return withTallies(forEachItem(10, function(id, stamp, digest, fingerprint, queue, owner, state, delay, error, trace)
  local d = load(id, stamp, digest, fingerprint, queue)
  if d.owner ~= owner then
    return 0
  end
  -- After a crash it stays a suspect, so that its next crash is charged to it at once.
  d.state, d.attempts, d.owner, d.mark = state, d.attempts + 1, '', error:find('^crashed ') and 'suspect' or ''
  redis.call('HSET', d.record, 'e:' .. queue, error)
  addEvent(d.record, (state == 'dead' or state == 'rejected') and state or 'failed', d.attempts, queue, error)
  tally(state == 'dead' and 'dead' or 'failed')
  if (state == 'delayed' or state == 'dead') and d.hasId and redis.call('EXISTS', keys.waiting(fingerprint)) == 0 then
    -- It is in no key's line, so the broker is to move it by dead-lettering. deadletter/overdue.lua looks whether it has.
    gather('ZADD', keys.awaited, now + delay, cjson.encode({ d.record:sub(#prefix + 1), queue }))
  end
  if state == 'delayed' then
    redis.call('HSET', d.record, 'n:' .. queue, string.format('%d', now + delay))
  elseif state == 'rejected' then
    redis.call('HSET', d.record, 'x:' .. queue, trace)
    countOutcome(d.record, 'j:' .. queue, 'rejected')
  elseif state == 'dead' and trace ~= '' then
    keepTrace(fingerprint, trace)
  end
  if state ~= 'rejected' then
    expect(d, now + delay)
  end
  save(d)
  return 1
end))
