-- Arguments: id
-- Returns:   {the message, or nil when its bytes are not stored}

-- include: redis/kept

return { redis.call('GET', messageKey((take(1)))) }
