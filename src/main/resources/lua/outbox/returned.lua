-- pending -> returned: no queue took it, and its sender does not want it resent.
-- Item:   id, owner, error
-- Result: 1, or 0 when the lease has passed on

-- include: outbox/discarding

return forEachItem(3, function(id, owner, error)
  if not owns(id, owner) then
    return 0
  end
  discardMessage(id, 'returned')
  redis.call('HINCRBY', keys.record(id), 'attempts', 1)
  redis.call('HSET', keys.record(id), 'state', 'returned', 'error', error)
  return 1
end)
