-- Reads the start of a key's line at a queue.
-- Arguments: most entries of each
-- Item:      line, queue
-- Result:    {its length, {{the id as it is shown, the name of its record, its dead letter or '', 1 if it is dead,
--            the id that has to arrive before it or ''}, ...}}

local most = take(1)
return forEachItem(2, function(line, queue)
  local list, entries = keys.queueLine(line, queue), {}
  for i, fingerprint in ipairs(redis.call('LRANGE', list, 0, most - 1)) do
    local id, record, gap = unpack(redis.call('HMGET', keys.waiting(fingerprint), 'shownId', 'record', 'gap'))
    local letter, since = unpack(redis.call('HMGET', keys.block(fingerprint), 'letter', 'since'))
    entries[i] = { id or '', record or '', letter or '', since and 1 or 0, gap or '' }
  end
  return { redis.call('LLEN', list), entries }
end)
