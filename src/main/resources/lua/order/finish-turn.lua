-- Item:   fingerprint, owner
-- Result: that of finishTurn

-- include: order/finishing

return forEachItem(2, finishTurn)
