-- Notes who uses this namespace: for good the first deployment, and for a while each instance with its brokers.
-- Arguments: the deployment, the instance, its brokers with spaces between, how long it counts as live, 1 to refuse others
-- Returns:   {} | {'owner', the first deployment} | {'brokers', those of a live instance that has none in common}
local deployment, instance, brokers, liveFor, exclusive = take(5)
local owner = redis.call('HGET', keys.meta, 'owner')
if exclusive == '1' and owner and owner ~= deployment then
  return { 'owner', owner }
end
local function sharesABroker(others)
  for broker in others:gmatch('%S+') do
    if (' ' .. brokers .. ' '):find(' ' .. broker .. ' ', 1, true) then
      return true
    end
  end
end

redis.call('ZREMRANGEBYSCORE', keys.instances, '-inf', now)
local member = instance .. ' ' .. brokers
if exclusive == '1' and not redis.call('ZSCORE', keys.instances, member) then
  for _, other in ipairs(redis.call('ZRANGE', keys.instances, 0, -1)) do
    if not sharesABroker(other:match(' (.*)')) then
      return { 'brokers', other:match(' (.*)') }
    end
  end
end
redis.call('HSETNX', keys.meta, 'owner', deployment)
redis.call('ZADD', keys.instances, now + liveFor, member)
return {}
