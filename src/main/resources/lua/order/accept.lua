-- (nothing) -> pending, for messages with an ordering key. Each joins the end of its key's line.
-- Arguments: those of outbox/accept.lua
-- Item:      its key's line, its key, the id and the digest of the one before it in its batch or '', and then the
--            item of outbox/accept.lua
-- Result:    that of outbox/accept.lua, or 'out_of_turn' | 'key_full'
-- include: redis/memory
-- include: outbox/storing
-- include: order/send-line

-- The messages of this call that came after one that is not stored. One of them may be known, and must not hide the gap.
local afterGap = {}

-- A key's first message can stop at any time, with all of its line behind it. So once the outbox has less room left than
-- it has used, a line may not grow if it is blocked, or if it is as large as all that room.
local function crowdsOutOthers(line, size)
  local room = memoryLeft + (redis.call('HGET', keys.meta, 'copyBytes') or 0)
  if 2 * messages <= maxMessages and 2 * bytes <= maxBytes and room > bytes + messages * RECORD_BYTES then
    return false
  end
  local length = redis.call('LLEN', keys.sendLine(line))
  return length >= maxMessages - messages or length * size >= maxBytes - bytes
    or length * (size + RECORD_BYTES) >= room or redis.call('EXISTS', keys.block(line)) == 1
end

return finish(forEachItem(4 + FIELDS, function(line, orderingKey, afterId, afterDigest, ...)
  local m = readMessage(...)
  afterGap[line .. m.id] = afterId ~= ''
    and (afterGap[line .. afterId] or redis.call('HGET', keys.record(afterId), 'digest') ~= afterDigest)
  local first = redis.call('LINDEX', keys.sendLine(line), 0)
  local refusal = repeatOf(m) or afterGap[line .. m.id] and 'out_of_turn' or lackOfRoom(m)
    or first and crowdsOutOthers(line, #m.body) and 'key_full'
  if refusal then
    return refusal
  end
  local place = nextPlace(line)
  local result = put(m, first)
  redis.call('RPUSH', keys.sendLine(line), m.id)
  redis.call('HSET', m.record, 'line', line, 'orderingKey', orderingKey, 'place', place)
  addToListing(m.record, line, place)
  return result
end))
