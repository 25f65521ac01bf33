-- Notes that an instance holds a message, or has just moved it, so that it is not missed before the given time.
-- Item:   id, queue, milliseconds from now
-- Result: 1

-- include: redis/record
-- include: inbox/delivery

return forEachItem(3, function(id, queue, delay)
  local d = loadFrom(keys.record(id), queue, true)
  local expectedAt = d.lane and redis.call('ZSCORE', keys.expected(d.lane), id)
  if expectedAt then
    expect(d, math.max(tonumber(expectedAt), now + delay))
  end
  return 1
end)
