-- Stops a line at a message that has become a dead letter, until that is replayed or discarded.
-- Item:   fingerprint, owner
-- Result: 1, or 0 when the turn has passed to another

-- include: order/queue-line

return forEachItem(2, function(fingerprint, owner)
  if not hasTurn(fingerprint, owner) then
    return 0
  end
  local queue, record = unpack(redis.call('HMGET', keys.waiting(fingerprint), 'queue', 'record'))
  local letter = redis.call('HGET', prefix .. record, 'l:' .. queue)
  if letter then
    blockQueueLine(fingerprint, 'letter', letter)
  else
    -- It has succeeded late. With no dead letter, nothing could free the line.
    offerTurn(fingerprint, nowText)
  end
  return 1
end)
