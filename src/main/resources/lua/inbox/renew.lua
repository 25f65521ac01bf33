-- Extends a lease. With the mark 'alone', it also notes that a crash from now on is this message's.
-- Arguments: lease
-- Item:      id, stamp, digest, fingerprint, queue, owner, new mark or ''
-- Result:    1, or 0 when the lease has passed to another

-- include: redis/record
-- include: inbox/delivery

local lease = take(1)
return forEachItem(7, function(id, stamp, digest, fingerprint, queue, owner, mark)
  local d = load(id, stamp, digest, fingerprint, queue)
  if d.owner ~= owner then
    return 0
  end
  d.expires, d.mark = now + lease, mark ~= '' and mark or d.mark
  save(d)
  return 1
end)
