-- pending -> pending after an outage: gives the lease back and spends no attempt.
-- Item:   id, owner, delay
-- Result: 1, or 0 when the lease has passed to another

-- include: outbox/states

return forEachItem(3, function(id, owner, delay)
  if not owns(id, owner) then
    return 0
  end
  makeDue(id, now + delay)
  return 1
end)
