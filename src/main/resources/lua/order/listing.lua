-- The list of each ordering key's unfinished messages. It shares the sorted sets of the correlation ids, so
-- outbox/sweep.lua removes the entry of a record that expires unfinished. A message's place is the time of its
-- acceptance, or later than that where the key's last message has the same time. Finished messages are listed under
-- the reverse of the key's term.

local function termOf(line)
  return line:sub(1, 22)
end

local function nextPlace(line)
  local term = termOf(line)
  local last = redis.call('ZREVRANGEBYLEX', keys.correlations, '(' .. term .. ':', '(' .. term, 'LIMIT', 0, 1)[1]
  return string.format('%d', math.max(now, last and last:sub(#term + 1, #term + 13) + 1 or 0))
end

local function listEntry(record, line, place)
  return termOf(line) .. position(place, record:sub(#keys.record('') + 1))
end

local function asFinished(entry)
  return termOf(entry):reverse() .. entry:sub(#termOf(entry) + 1)
end

local function addToListing(record, line, place)
  local entry = listEntry(record, line, place)
  if redis.call('ZADD', keys.correlations, 0, entry) == 1 then
    gather('ZADD', keys.correlationChecks, now + retention, entry)
  end
end

local function listAsFinished(record, line)
  local entry = listEntry(record, line, redis.call('HGET', record, 'place'))
  redis.call('ZREM', keys.correlations, entry)
  redis.call('ZREM', keys.correlationChecks, entry)
  redis.call('ZADD', keys.correlations, 0, asFinished(entry))
  redis.call('ZADD', keys.correlationChecks, now + retention, asFinished(entry))
end
