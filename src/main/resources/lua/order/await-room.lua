-- Stops a line at a message that is dead, and for which the dead-letter store has no room. order/use-room.lua goes on.
-- Item:   fingerprint, owner
-- Result: 1, or 0 when the turn has passed to another
-- include: order/queue-line
return forEachItem(2, function(fingerprint, owner)
  if not hasTurn(fingerprint, owner) then
    return 0
  end
  blockQueueLine(fingerprint)
  redis.call('ZADD', keys.roomless, nowText, fingerprint)
  return 1
end)
