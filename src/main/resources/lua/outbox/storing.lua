-- The steps of accepting a message.
-- include: redis/tally
-- include: outbox/states
-- include: missing/tokens
local FIELDS = 15
local RECORD_BYTES = 1024 -- what a message may cost beside its own bytes, with room to spare
local maxMessages, maxBytes, lease = take(3)
local messages = redis.call('ZCARD', keys.pending) + redis.call('ZCARD', keys.scheduled) + redis.call('ZCARD', keys.parked)
local storedBytes, rebuilds = unpack(redis.call('HMGET', keys.meta, 'bytes', 'rebuilds'))
local bytes = tonumber(storedBytes or 0)
local leasedUntil = string.format('%d', now + lease)
maxMessages, maxBytes = tonumber(maxMessages), tonumber(maxBytes)

-- With no owner it gets no lease. `awaited` is how many consumed queues will get it, and `by` the caller's token.
local function readMessage(id, stamp, digest, exchange, routingKey, type, correlationId, term, delay, deliverAt, owner,
    awaited, watch, by, body)
  return {
    id = id, record = keys.record(id), stamp = stamp, digest = digest, exchange = exchange, routingKey = routingKey,
    type = type, correlationId = correlationId, term = term, due = math.max(now + delay, tonumber(deliverAt)),
    owner = owner, awaited = awaited, watch = watch, by = by, body = body,
  }
end

-- An id is stored once. A caller who had no answer may send it again.
local function repeatOf(m)
  local known = redis.call('HGET', m.record, 'digest')
  return known and (known == m.digest and 'known' or 'other_content')
end

local function lackOfRoom(m)
  if #m.body > maxBytes then
    return 'too_large'
  elseif messages >= maxMessages or bytes + #m.body > maxBytes then
    return 'full'
  elseif #m.body + RECORD_BYTES > memoryLeft then
    return 'no_memory'
  end
end

-- Stores it. One that waits for another message is not due until that has gone.
-- Returns '<pending | scheduled> <accepted at> <due at> <latest rebuild> <the id that it waits for>'.
local function put(m, waitsFor)
  messages, bytes, memoryLeft = messages + 1, bytes + #m.body, memoryLeft - #m.body - RECORD_BYTES
  local state = m.due > now and 'scheduled' or 'pending'
  local since = m.due > now and string.format('%d', m.due) or nowText
  local isDue = state == 'pending' and not waitsFor
  local leased = isDue and m.owner ~= ''
  local fields = { 'stamp', m.stamp, 'digest', m.digest, 'exchange', m.exchange, 'key', m.routingKey,
    'accepted', nowText, 'state', state, 'since', since }
  local function add(name, value, unless)
    if value ~= unless then
      fields[#fields + 1], fields[#fields + 2] = name, value
    end
  end
  add(leased and 'owner' or 'next', leased and m.owner or not waitsFor and since, false)
  add('awaited', awaitedBy(m.awaited, m.watch), '0')
  add('watch', m.watch, '')
  add('by', m.by, '')
  add('type', m.type, '')
  add('correlation', m.correlationId, '')
  redis.call('HSET', m.record, unpack(fields))
  gather('MSET', nil, keys.message(m.id), m.body)
  gather('ZADD', keys[state], '0', position(since, m.id))
  if isDue then
    gather('ZADD', keys.due, leased and leasedUntil or nowText, m.id)
  end
  if m.correlationId ~= '' then
    gather('ZADD', keys.correlations, '0', m.term .. position(nowText, m.id))
    gather('ZADD', keys.correlationChecks, m.due + retention, m.term .. position(nowText, m.id))
  end
  tally('accepted')
  return state .. ' ' .. nowText .. ' ' .. since .. ' ' .. (rebuilds or '0') .. ' ' .. (waitsFor or '')
end

local function finish(results)
  countBytes(bytes - (storedBytes or 0))
  return withTallies(results)
end
