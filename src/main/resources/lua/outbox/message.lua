-- Arguments: id
-- Returns:   {the message, or nil when its bytes are not stored}

return { redis.call('GET', keys.message((take(1)))) }
