-- What the two mended replays share. Each makes the copy and ends the original in one script, so a crash leaves exactly
-- one of them. For that, the copy's id is one that belongs in the original's partition.

-- include: redis/tally
-- include: redis/record
-- include: outbox/states
-- include: missing/tokens

local RECORD_BYTES = 1024

-- The arguments that both scripts start with, after the free memory.
local copy = {}
copy.id, copy.stamp, copy.digest, copy.exchange, copy.key, copy.type, copy.correlation, copy.correlationTerm,
  copy.orderingKey, copy.replaces, copy.by, copy.awaited, copy.watch, copy.message = take(14)
copy.awaited = awaitedBy(copy.awaited, copy.watch)
copy.record = keys.record(copy.id)

-- With a queue, the copy is for that queue only.
local function createRecord(originalRecord, queue)
  copy.onlyQueue = queue or ''
  redis.call('HSET', copy.record, 'stamp', copy.stamp, 'digest', copy.digest, 'exchange', copy.exchange, 'key', copy.key,
    'accepted', nowText)
  for _, field in ipairs({ 'type', 'correlation', 'orderingKey', 'replaces', 'by', 'onlyQueue' }) do
    if copy[field] ~= '' then
      redis.call('HSET', copy.record, field, copy[field])
    end
  end
  if copy.awaited ~= '0' then
    redis.call('HSET', copy.record, 'awaited', copy.awaited)
  end
  if copy.correlation ~= '' then
    redis.call('ZADD', keys.correlations, 0, copy.correlationTerm .. position(nowText, copy.id))
    redis.call('ZADD', keys.correlationChecks, now + retention, copy.correlationTerm .. position(nowText, copy.id))
  end
  if redis.call('HEXISTS', originalRecord, 'stamp') == 1 then
    redis.call('HSET', originalRecord, 'replacedBy', copy.id)
    if queue then
      redis.call('HSET', originalRecord, 'replacedIn', queue, 'r:' .. queue, copy.id)
    end
  end
  tally('accepted')
end

local function putInOutbox()
  redis.call('SET', keys.message(copy.id), copy.message)
  if copy.watch ~= '' then
    redis.call('HSET', copy.record, 'watch', copy.watch)
  end
  countBytes(#copy.message)
  enter(copy.id, 'pending', nowText)
  makeDue(copy.id, nowText)
end

local function takePlaceOf(originalRecord, line)
  local place = redis.call('HGET', originalRecord, 'place') or nextPlace(line)
  redis.call('HSET', copy.record, 'line', line, 'place', place)
  addToListing(copy.record, line, place)
  sendGathered()
end
