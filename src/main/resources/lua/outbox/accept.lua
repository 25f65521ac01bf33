-- (nothing) -> pending | scheduled, for messages with no ordering key.
-- Arguments: max messages, max bytes, lease
-- Item:      the fields that readMessage takes
-- Result:    that of put, or 'known' | 'other_content' | 'too_large' | 'full' | 'no_memory'
-- include: redis/memory
-- include: outbox/storing
return finish(forEachItem(FIELDS, function(...)
  local m = readMessage(...)
  return repeatOf(m) or lackOfRoom(m) or put(m)
end))
