-- Extends the leases of messages that still wait for their verdict.
-- Arguments: lease
-- Item:      id, owner
-- Result:    1, or 0 when the lease has passed to another

-- include: outbox/states

local lease = take(1)
return forEachItem(2, function(id, owner)
  if not owns(id, owner) then
    return 0
  end
  redis.call('ZADD', keys.due, now + lease, id)
  return 1
end)
