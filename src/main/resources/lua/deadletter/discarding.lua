-- What a discard and a mended replay share: the end of a dead letter that no replay has claimed.

-- include: redis/record
-- include: inbox/delivery
-- include: deadletter/letter
-- include: order/queue-line

-- With the id of a copy, it is replaced by that.
local function discardLetter(key, copyId)
  local d = deliveryOf(key)
  if not d.hasId then -- it shares its record with equal messages, so its end goes into one of its own
    local attempts = redis.call('HGET', keys.letter(key), 'attempts')
    d = loadFrom(keys.foreignRecord(fingerprintOf(key)), d.queue, false)
    d.state, d.attempts = 'dead', tonumber(attempts)
    redis.call('HSET', keys.letter(key), 'record', d.record:sub(#prefix + 1))
  end
  removeLetter(key)
  if d.state == 'dead' then
    d.state, d.mark = 'discarded', d.mark == 'missing' and not copyId and 'missing' or ''
    redis.call('HDEL', d.record, 'l:' .. d.queue)
    addEvent(d.record, copyId and 'replaced' or 'discarded', false, d.queue)
    if copyId then
      redis.call('HSET', d.record, 'r:' .. d.queue, copyId)
    end
    save(d)
  end
  leaveQueueLine(fingerprintOf(key))
end
