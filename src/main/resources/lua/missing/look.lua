-- Reads how far each queue has got. It takes the same commands whatever the backlog.
-- Item:   queue
-- Result: {now, missing, lost, with no copy, {{lane, its latest arrival, since when its oldest is expected or -1}, ...}}

-- include: missing/tokens

return forEachItem(1, function(queue)
  local tag, lanes = tagOf(queue), {}
  local reached = redis.call('HGETALL', keys.reached(tag))
  for i = 1, #reached, 2 do
    lanes[#lanes + 1] = { reached[i], reached[i + 1], redis.call('ZRANGE', keys.expected(reached[i]), 0, 0, 'WITHSCORES')[2] or -1 }
  end
  return {
    now,
    redis.call('HGET', keys.missing, queue) or 0,
    redis.call('HGET', keys.lost(tag), 'count') or 0,
    redis.call('ZCARD', keys.uncopied(tag)),
    lanes,
  }
end)
