-- pending | parked -> confirmed. It needs no lease: however late the confirm, a queue has the message.
-- Arguments: the most bytes of confirmed messages to keep for waybill.payload-retention, and as copies
-- Item:   id, stamp, the number of the latest rebuild (an exchange declared anew) when it was leased
-- Result: milliseconds since it was accepted or became due | -1 when nothing changed | -2 when its
--         exchange was being declared anew and may have lacked bindings, so that it must be sent again

-- include: redis/tally
-- include: redis/record
-- include: missing/watch
-- include: outbox/states
-- include: order/send-line
-- include: operations/job

local rebuilt = {} -- by exchange: the number of its latest rebuild, or infinity while one is under way
local function latestRebuild(exchange)
  rebuilt[exchange] = rebuilt[exchange] or tonumber(redis.call('HGET', keys.meta, 'rebuilt:' .. exchange) or 0) or math.huge
  return rebuilt[exchange]
end

local maxKept, maxCopied = take(2)
local freed, roomForCopies = 0, maxCopied - (redis.call('HGET', keys.meta, 'copyBytes') or 0)

-- Lists a message for waybill.payload-retention, in the place of older ones. Says whether there was room.
local function keepPayload(id, size)
  if size > tonumber(maxKept)
    or not shrink(dropOldestKept, (redis.call('HGET', keys.meta, 'keptBytes') or 0) + size - maxKept) then
    return false
  end
  redis.call('ZADD', keys.confirmed, 0, position(nowText, id))
  redis.call('HINCRBY', keys.meta, 'keptBytes', size)
  redis.call('HSET', keys.record(id), 'kept', nowText)
  return true
end

-- From now on its queues should have it, and it is kept until they have finished. Says whether there was room for that.
local function keepCopy(id, size, watch, line)
  local fits = size > KEPT_OVERHEAD and size <= roomForCopies
  for lane, tag, kind in watch:gmatch(TOKEN) do
    gather('ZADD', keys.expected(lane), nowText, id)
    gathered[lane] = gathered[lane] or { 'HSETNX', keys.reached(tag), lane, 0 }
    if not fits then
      gather('ZADD', keys.uncopied(tag), '0', id)
    end
    if kind == 'o' and line then
      redis.call('ZADD', keys.gaps(line, tag), redis.call('HGET', keys.record(id), 'place'), id)
    end
  end
  if fits then
    roomForCopies = roomForCopies - size
    countCopyBytes(size)
    gather('ZADD', keys.copies, '0', position(nowText, id))
  end
  return fits
end

local results = forEachItem(3, function(id, stamp, rebuildsAtLease)
  local record = keys.record(id)
  local stored, state, since, attempts, events, open, exchange, awaited, line, watch, job = unpack(redis.call(
    'HMGET', record, 'stamp', 'state', 'since', 'attempts', 'events', 'open', 'exchange', 'awaited', 'line', 'watch', 'job'))
  if stored ~= stamp or (state ~= 'pending' and state ~= 'parked') then
    return -1
  elseif latestRebuild(exchange) > tonumber(rebuildsAtLease) then
    return -2
  end
  attempts = (attempts or 0) + 1
  local length = redis.call('STRLEN', keys.message(id))
  freed = freed + length
  local isWatched = watch and watch ~= ''
  local isKept = length > 0 and keepPayload(id, length + KEPT_OVERHEAD)
  local isCopied = isWatched and keepCopy(id, length + KEPT_OVERHEAD, watch, line)
  if isCopied or isKept then
    redis.call('RENAME', keys.message(id), keys.keptMessage(position(nowText, id)))
  else
    gather('DEL', nil, keys.message(id))
  end
  gather('ZREM', keys[state], position(since, id))
  gather('ZREM', keys.due, id)
  redis.call('HDEL', record, 'since', 'owner', 'next', 'held')
  local fields = { 'state', 'confirmed', 'attempts', string.format('%d', attempts),
    eventFields(record, events, event('confirmed', attempts)) }
  if isCopied then
    fields[#fields + 1], fields[#fields + 2] = 'copy', nowText
  end
  redis.call('HSET', record, unpack(fields))
  if line then
    leaveSendLine(line, id)
  end
  if not open then
    expire(record, awaited or isWatched, line)
  end
  countFor(job, 'succeeded')
  tally('confirmed')
  return math.max(0, now - since)
end)

countBytes(0 - freed)
return withTallies(results)
