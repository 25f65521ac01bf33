-- Takes back the verdict on a message that was thought to be gone. `d` is a delivery, as inbox/delivery.lua reads it.

-- include: missing/watch
-- include: deadletter/stored

-- Whatever has become of a message that was thought to be gone, that is no longer so.
local function endAlarm(d)
  if d.missingLetter and not (d.state == 'dead' and d.mark == 'missing') then
    if redis.call('HEXISTS', keys.letter(d.missingLetter), 'copy') == 1 then
      redis.call('HDEL', d.record, 'l:' .. d.queue)
      local owner, job = unpack(redis.call('HMGET', keys.letter(d.missingLetter), 'owner', 'job'))
      countFor(owner and job, 'done')
      removeLetter(d.missingLetter)
    end
    d.missingLetter = nil
    expect(d, nowText)
  elseif d.wasLost and d.state ~= 'lost' then
    d.wasLost = false
    if redis.call('EXISTS', keys.lost(tagOf(d.queue))) == 1 then
      redis.call('HINCRBY', keys.lost(tagOf(d.queue)), 'count', -1)
    end
  end
end

-- Whether this is the very message that was thought to be gone, and not its replay.
local function isFalseAlarm(d, generation)
  return (d.mark == 'missing' or d.state == 'lost') and tonumber(generation) <= d.generation
end

-- If so, it is to be handled, even after a discard. The next save takes its dead letter away.
local function withdrawFalseAlarm(d, generation, count)
  if not isFalseAlarm(d, generation) then
    return false
  end
  d.state, d.mark = 'new', ''
  redis.call('HDEL', d.record, 'e:' .. d.queue)
  addEvent(d.record, 'found', false, d.queue)
  count('found')
  return true
end
