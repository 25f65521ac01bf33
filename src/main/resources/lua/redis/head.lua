-- Reads the start of a stored message, which has its properties.
-- Item:   'record' or 'letter', its id or key, most bytes
-- Result: the bytes, of which there are none if it is not stored

-- include: redis/kept

return forEachItem(3, function(kind, name, bytes)
  return redis.call('GETRANGE', kind == 'letter' and letterMessageKey(name) or messageKey(name), 0, bytes - 1)
end)
