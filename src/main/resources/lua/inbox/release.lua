-- Gives a lease back with no outcome, so that the redelivery neither waits nor looks like a crash.
-- Item:   id, stamp, digest, fingerprint, queue, owner
-- Result: 1, or 0 when the lease has passed to another

-- include: redis/record
-- include: inbox/delivery

return forEachItem(6, function(id, stamp, digest, fingerprint, queue, owner)
  local d = load(id, stamp, digest, fingerprint, queue)
  if d.owner ~= owner then
    return 0
  end
  d.owner, d.mark = '', d.mark ~= '' and 'suspect' or ''
  if d.state == 'new' and d.mark == '' then
    forget(d)
  else
    save(d)
  end
  return 1
end)
