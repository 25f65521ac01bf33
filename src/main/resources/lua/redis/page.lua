-- Reads a stretch of a list, with the hash that each member names. It passes over what is not in the caller's scope.
-- Arguments: list and kind of hash (names in keys), term, after, before, count, scope or '', most to pass over
-- Returns:   {{{position, fields}, ...}, the position at which it has stopped short or '', how many it has passed over}
-- include: redis/hash
-- include: redis/scope
local list, kind, term, after, before, count, scope, mostPassed = take(8)
local isInScope = scope ~= '' and scopeFrom(scope)
local rows, passed = {}, 0
count, mostPassed = tonumber(count), tonumber(mostPassed)
while true do
  local wanted = passed == 0 and count or 250
  local members = redis.call('ZRANGEBYLEX', keys[list], '(' .. term .. after, '(' .. term .. before, 'LIMIT', 0, wanted)
  for _, member in ipairs(members) do
    after = member:sub(#term + 1)
    if not isInScope or isInScope(kind, after:sub(15)) then
      rows[#rows + 1] = { after, readHash(kind, after:sub(15)) }
    else
      passed = passed + 1
    end
    if #rows == count or passed == mostPassed then
      return { rows, #rows == count and '' or after, passed }
    end
  end
  if #members < wanted then
    return { rows, '', passed }
  end
end
