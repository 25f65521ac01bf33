-- What a discard and a mended replay share: the end of a dead letter that no replay has claimed.

-- include: redis/record
-- include: inbox/delivery
-- include: deadletter/letter
-- include: order/queue-line

local function discardLetter(key, eventName)
  local d = deliveryOf(key)
  removeLetter(key)
  if d.hasId and d.state == 'dead' then
    d.state, d.mark = 'discarded', d.mark == 'missing' and eventName == 'discarded' and 'missing' or ''
    redis.call('HDEL', d.record, 'l:' .. d.queue)
    addEvent(d.record, eventName, false, d.queue)
    save(d)
  end
  leaveQueueLine(fingerprintOf(key))
end
