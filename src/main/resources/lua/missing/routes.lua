-- Notes the routes to this instance's queues, and reads those of all instances.
-- Item:    queue, its routes as JSON
-- Returns: {{JSON, 1 if no instance has consumed the queue for waybill.retention}, ...}

local function read(stored)
  return now - stored:sub(1, 13), stored:sub(15)
end

forEachItem(2, function(queue, json)
  local age, known = read(redis.call('HGET', keys.routes, queue) or position('0000000000000', ''))
  if known ~= json or age > retention / 100 then
    redis.call('HSET', keys.routes, queue, position(nowText, json))
  end
end)

local LET_GO_WITHIN = 24 * 3600000 -- the time in which instances drop the copies of a queue that has left
local fields, all = redis.call('HGETALL', keys.routes), {}
for i = 1, #fields, 2 do
  local age, json = read(fields[i + 1])
  if age > retention + LET_GO_WITHIN then
    redis.call('HDEL', keys.routes, fields[i])
  end
  all[#all + 1] = { json, age > tonumber(retention) and 1 or 0 }
end
return all
