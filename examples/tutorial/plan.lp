\* flour *\
Minimize
OBJ: 6 stored_airport + 6 stored_centre + 6 stored_harbour
 + 12 van_airport_centre + 12 van_airport_harbour + 12 van_centre_airport
 + 12 van_centre_harbour + 12 van_harbour_airport + 12 van_harbour_centre
 + 95 wholesale_airport + 95 wholesale_centre + 95 wholesale_harbour
Subject To
demand_airport_: - stored_airport + 8 trucks_coast_airport
 + 8 trucks_north_airport + 8 trucks_river_airport + 8 trucks_valley_airport
 - van_airport_centre - van_airport_harbour + van_centre_airport
 + van_harbour_airport + wholesale_airport = 16
demand_centre_: - stored_centre + 8 trucks_coast_centre
 + 8 trucks_north_centre + 8 trucks_river_centre + 8 trucks_valley_centre
 + van_airport_centre - van_centre_airport - van_centre_harbour
 + van_harbour_centre + wholesale_centre = 30
demand_harbour_: - stored_harbour + 8 trucks_coast_harbour
 + 8 trucks_north_harbour + 8 trucks_river_harbour + 8 trucks_valley_harbour
 + van_airport_harbour + van_centre_harbour - van_harbour_airport
 - van_harbour_centre + wholesale_harbour = 22
mill_coast_: trucks_coast_airport + trucks_coast_centre + trucks_coast_harbour
 <= 5
mill_north_: trucks_north_airport + trucks_north_centre + trucks_north_harbour
 <= 4
mill_river_: trucks_river_airport + trucks_river_centre + trucks_river_harbour
 <= 4
mill_valley_: trucks_valley_airport + trucks_valley_centre
 + trucks_valley_harbour <= 3
Bounds
 0 <= trucks_coast_airport
 0 <= trucks_coast_centre
 0 <= trucks_coast_harbour
 0 <= trucks_north_airport
 0 <= trucks_north_centre
 0 <= trucks_north_harbour
 0 <= trucks_river_airport
 0 <= trucks_river_centre
 0 <= trucks_river_harbour
 0 <= trucks_valley_airport
 0 <= trucks_valley_centre
 0 <= trucks_valley_harbour
 van_airport_centre <= 3
 van_airport_harbour <= 3
 van_centre_airport <= 3
 van_centre_harbour <= 3
 van_harbour_airport <= 3
 van_harbour_centre <= 3
Generals
trucks_coast_airport
trucks_coast_centre
trucks_coast_harbour
trucks_north_airport
trucks_north_centre
trucks_north_harbour
trucks_river_airport
trucks_river_centre
trucks_river_harbour
trucks_valley_airport
trucks_valley_centre
trucks_valley_harbour
End
