\ The optimum is the price times the stock.
Maximize
 revenue: 1 sold
Subject To
Bounds
 0 <= sold <= 1
End
