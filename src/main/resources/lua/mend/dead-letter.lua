-- dead -> discarded, with a copy in its place: in its ordering key's line if it has a place there, and else in the
-- outbox, addressed to its queue alone.
-- Arguments: those of mend/copy.lua, then the letter's key, and the copy's fingerprint and message as a line would have them
-- Returns:   {'replaced' | 'full' | 'unknown' | 'busy'}

-- include: redis/memory
-- include: mend/copy
-- include: deadletter/discarding

local key, fingerprint, messageInLine = take(3)
local size = redis.call('HGET', keys.letter(key), 'size')
if not size then
  return { 'unknown' }
elseif isClaimed(key) then
  return { 'busy' }
elseif #copy.message + RECORD_BYTES - size > math.max(memoryLeft, RECORD_BYTES) then
  return { 'full' }
end

local original = deliveryOf(key)
local queue = original.queue
local line, place = unpack(redis.call('HMGET', keys.waiting(fingerprintOf(key)), 'line', 'place'))
local fillsGap = not line and original.isGap
if fillsGap then
  line, place = original.line, redis.call('HGET', original.record, 'place')
end
createRecord(original.record, queue)
if line then
  addEntry(fingerprint, queue, #messageInLine + RECORD_BYTES,
    'place', place or '', 'id', copy.id, 'stamp', copy.stamp, 'digest', copy.digest,
    'line', line, 'orderingKey', copy.orderingKey, 'exchange', copy.exchange, 'shownId', copy.id,
    'record', copy.record:sub(#prefix + 1), 'isCopy', 1, 'redelivered', 0, 'attempts', 0, 'generation', 0,
    'message', messageInLine)
  if fillsGap then
    enterLine(fingerprint, line, queue, place)
  else
    redis.call('LINSERT', keys.queueLine(line, queue), 'AFTER', fingerprintOf(key), fingerprint)
  end
  redis.call('HSET', copy.record, 'state', 'confirmed', 'watch', '')
  takePlaceOf(original.record, line)
  local d = loadFrom(copy.record, queue, true)
  d.state = 'waiting'
  save(d)
else
  putInOutbox()
end
discardLetter(key, copy.id)
sendGathered()
return withTallies({ 'replaced' })
