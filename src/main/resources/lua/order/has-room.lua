-- Item:   a line
-- Result: 1 if the outbox has next to nothing of it, so that it will take more
local FEW = 10
return forEachItem(1, function(line)
  return redis.call('LLEN', keys.sendLine(line)) < FEW and redis.call('EXISTS', keys.block(line)) == 0 and 1 or 0
end)
