Minimize
 cost: 0 start_0_0
Subject To
 once_0: start_0_0 + start_0_1 + start_0_2 + start_0_3 + start_0_4 + start_0_5 + start_0_6 + start_0_7 + start_0_8 + start_0_9 + start_0_10 + start_0_11 + start_0_12 + start_0_13 + start_0_14 + start_0_15 + start_0_16 + start_0_17 + start_0_18 + start_0_19 = 1
 once_1: start_1_3 + start_1_4 + start_1_5 + start_1_6 + start_1_7 + start_1_8 + start_1_9 + start_1_10 + start_1_11 + start_1_12 + start_1_13 + start_1_14 + start_1_15 + start_1_16 + start_1_17 + start_1_18 + start_1_19 + start_1_20 = 1
 once_2: start_2_3 + start_2_4 + start_2_5 + start_2_6 + start_2_7 + start_2_8 + start_2_9 + start_2_10 + start_2_11 + start_2_12 + start_2_13 + start_2_14 + start_2_15 + start_2_16 + start_2_17 + start_2_18 + start_2_19 = 1
 once_3: start_3_1 + start_3_2 + start_3_3 + start_3_4 + start_3_5 + start_3_6 + start_3_7 + start_3_8 + start_3_9 + start_3_10 + start_3_11 + start_3_12 + start_3_13 + start_3_14 + start_3_15 + start_3_16 + start_3_17 + start_3_18 + start_3_19 + start_3_20 = 1
 once_4: start_4_2 + start_4_3 + start_4_4 + start_4_5 + start_4_6 + start_4_7 + start_4_8 + start_4_9 + start_4_10 + start_4_11 + start_4_12 + start_4_13 + start_4_14 + start_4_15 + start_4_16 + start_4_17 + start_4_18 = 1
 once_5: start_5_4 + start_5_5 + start_5_6 + start_5_7 + start_5_8 + start_5_9 + start_5_10 + start_5_11 + start_5_12 + start_5_13 + start_5_14 + start_5_15 + start_5_16 + start_5_17 + start_5_18 + start_5_19 + start_5_20 + start_5_21 = 1
 power_0: 46 start_0_0 <= 100
 power_1: 46 start_0_0 + 46 start_0_1 + 57 start_3_1 <= 100
 power_2: 46 start_0_0 + 46 start_0_1 + 46 start_0_2 + 57 start_3_1 + 57 start_3_2 + 28 start_4_2 <= 100
 power_3: 46 start_0_0 + 46 start_0_1 + 46 start_0_2 + 46 start_0_3 + 52 start_1_3 + 39 start_2_3 + 57 start_3_1 + 57 start_3_2 + 57 start_3_3 + 28 start_4_2 + 28 start_4_3 <= 100
 power_4: 46 start_0_0 + 46 start_0_1 + 46 start_0_2 + 46 start_0_3 + 46 start_0_4 + 52 start_1_3 + 52 start_1_4 + 39 start_2_3 + 39 start_2_4 + 57 start_3_1 + 57 start_3_2 + 57 start_3_3 + 57 start_3_4 + 28 start_4_2 + 28 start_4_3 + 28 start_4_4 + 26 start_5_4 <= 100
 power_5: 46 start_0_1 + 46 start_0_2 + 46 start_0_3 + 46 start_0_4 + 46 start_0_5 + 52 start_1_3 + 52 start_1_4 + 52 start_1_5 + 39 start_2_3 + 39 start_2_4 + 39 start_2_5 + 57 start_3_2 + 57 start_3_3 + 57 start_3_4 + 57 start_3_5 + 28 start_4_2 + 28 start_4_3 + 28 start_4_4 + 28 start_4_5 + 26 start_5_4 + 26 start_5_5 <= 100
 power_6: 46 start_0_2 + 46 start_0_3 + 46 start_0_4 + 46 start_0_5 + 46 start_0_6 + 52 start_1_3 + 52 start_1_4 + 52 start_1_5 + 52 start_1_6 + 39 start_2_3 + 39 start_2_4 + 39 start_2_5 + 39 start_2_6 + 57 start_3_3 + 57 start_3_4 + 57 start_3_5 + 57 start_3_6 + 28 start_4_2 + 28 start_4_3 + 28 start_4_4 + 28 start_4_5 + 28 start_4_6 + 26 start_5_4 + 26 start_5_5 + 26 start_5_6 <= 100
 power_7: 46 start_0_3 + 46 start_0_4 + 46 start_0_5 + 46 start_0_6 + 46 start_0_7 + 52 start_1_4 + 52 start_1_5 + 52 start_1_6 + 52 start_1_7 + 39 start_2_3 + 39 start_2_4 + 39 start_2_5 + 39 start_2_6 + 39 start_2_7 + 57 start_3_4 + 57 start_3_5 + 57 start_3_6 + 57 start_3_7 + 28 start_4_2 + 28 start_4_3 + 28 start_4_4 + 28 start_4_5 + 28 start_4_6 + 28 start_4_7 + 26 start_5_5 + 26 start_5_6 + 26 start_5_7 <= 100
 power_8: 46 start_0_4 + 46 start_0_5 + 46 start_0_6 + 46 start_0_7 + 46 start_0_8 + 52 start_1_5 + 52 start_1_6 + 52 start_1_7 + 52 start_1_8 + 39 start_2_4 + 39 start_2_5 + 39 start_2_6 + 39 start_2_7 + 39 start_2_8 + 57 start_3_5 + 57 start_3_6 + 57 start_3_7 + 57 start_3_8 + 28 start_4_3 + 28 start_4_4 + 28 start_4_5 + 28 start_4_6 + 28 start_4_7 + 28 start_4_8 + 26 start_5_6 + 26 start_5_7 + 26 start_5_8 <= 100
 power_9: 46 start_0_5 + 46 start_0_6 + 46 start_0_7 + 46 start_0_8 + 46 start_0_9 + 52 start_1_6 + 52 start_1_7 + 52 start_1_8 + 52 start_1_9 + 39 start_2_5 + 39 start_2_6 + 39 start_2_7 + 39 start_2_8 + 39 start_2_9 + 57 start_3_6 + 57 start_3_7 + 57 start_3_8 + 57 start_3_9 + 28 start_4_4 + 28 start_4_5 + 28 start_4_6 + 28 start_4_7 + 28 start_4_8 + 28 start_4_9 + 26 start_5_7 + 26 start_5_8 + 26 start_5_9 <= 100
 power_10: 46 start_0_6 + 46 start_0_7 + 46 start_0_8 + 46 start_0_9 + 46 start_0_10 + 52 start_1_7 + 52 start_1_8 + 52 start_1_9 + 52 start_1_10 + 39 start_2_6 + 39 start_2_7 + 39 start_2_8 + 39 start_2_9 + 39 start_2_10 + 57 start_3_7 + 57 start_3_8 + 57 start_3_9 + 57 start_3_10 + 28 start_4_5 + 28 start_4_6 + 28 start_4_7 + 28 start_4_8 + 28 start_4_9 + 28 start_4_10 + 26 start_5_8 + 26 start_5_9 + 26 start_5_10 <= 100
 power_11: 46 start_0_7 + 46 start_0_8 + 46 start_0_9 + 46 start_0_10 + 46 start_0_11 + 52 start_1_8 + 52 start_1_9 + 52 start_1_10 + 52 start_1_11 + 39 start_2_7 + 39 start_2_8 + 39 start_2_9 + 39 start_2_10 + 39 start_2_11 + 57 start_3_8 + 57 start_3_9 + 57 start_3_10 + 57 start_3_11 + 28 start_4_6 + 28 start_4_7 + 28 start_4_8 + 28 start_4_9 + 28 start_4_10 + 28 start_4_11 + 26 start_5_9 + 26 start_5_10 + 26 start_5_11 <= 100
 power_12: 46 start_0_8 + 46 start_0_9 + 46 start_0_10 + 46 start_0_11 + 46 start_0_12 + 52 start_1_9 + 52 start_1_10 + 52 start_1_11 + 52 start_1_12 + 39 start_2_8 + 39 start_2_9 + 39 start_2_10 + 39 start_2_11 + 39 start_2_12 + 57 start_3_9 + 57 start_3_10 + 57 start_3_11 + 57 start_3_12 + 28 start_4_7 + 28 start_4_8 + 28 start_4_9 + 28 start_4_10 + 28 start_4_11 + 28 start_4_12 + 26 start_5_10 + 26 start_5_11 + 26 start_5_12 <= 100
 power_13: 46 start_0_9 + 46 start_0_10 + 46 start_0_11 + 46 start_0_12 + 46 start_0_13 + 52 start_1_10 + 52 start_1_11 + 52 start_1_12 + 52 start_1_13 + 39 start_2_9 + 39 start_2_10 + 39 start_2_11 + 39 start_2_12 + 39 start_2_13 + 57 start_3_10 + 57 start_3_11 + 57 start_3_12 + 57 start_3_13 + 28 start_4_8 + 28 start_4_9 + 28 start_4_10 + 28 start_4_11 + 28 start_4_12 + 28 start_4_13 + 26 start_5_11 + 26 start_5_12 + 26 start_5_13 <= 100
 power_14: 46 start_0_10 + 46 start_0_11 + 46 start_0_12 + 46 start_0_13 + 46 start_0_14 + 52 start_1_11 + 52 start_1_12 + 52 start_1_13 + 52 start_1_14 + 39 start_2_10 + 39 start_2_11 + 39 start_2_12 + 39 start_2_13 + 39 start_2_14 + 57 start_3_11 + 57 start_3_12 + 57 start_3_13 + 57 start_3_14 + 28 start_4_9 + 28 start_4_10 + 28 start_4_11 + 28 start_4_12 + 28 start_4_13 + 28 start_4_14 + 26 start_5_12 + 26 start_5_13 + 26 start_5_14 <= 100
 power_15: 46 start_0_11 + 46 start_0_12 + 46 start_0_13 + 46 start_0_14 + 46 start_0_15 + 52 start_1_12 + 52 start_1_13 + 52 start_1_14 + 52 start_1_15 + 39 start_2_11 + 39 start_2_12 + 39 start_2_13 + 39 start_2_14 + 39 start_2_15 + 57 start_3_12 + 57 start_3_13 + 57 start_3_14 + 57 start_3_15 + 28 start_4_10 + 28 start_4_11 + 28 start_4_12 + 28 start_4_13 + 28 start_4_14 + 28 start_4_15 + 26 start_5_13 + 26 start_5_14 + 26 start_5_15 <= 100
 power_16: 46 start_0_12 + 46 start_0_13 + 46 start_0_14 + 46 start_0_15 + 46 start_0_16 + 52 start_1_13 + 52 start_1_14 + 52 start_1_15 + 52 start_1_16 + 39 start_2_12 + 39 start_2_13 + 39 start_2_14 + 39 start_2_15 + 39 start_2_16 + 57 start_3_13 + 57 start_3_14 + 57 start_3_15 + 57 start_3_16 + 28 start_4_11 + 28 start_4_12 + 28 start_4_13 + 28 start_4_14 + 28 start_4_15 + 28 start_4_16 + 26 start_5_14 + 26 start_5_15 + 26 start_5_16 <= 100
 power_17: 46 start_0_13 + 46 start_0_14 + 46 start_0_15 + 46 start_0_16 + 46 start_0_17 + 52 start_1_14 + 52 start_1_15 + 52 start_1_16 + 52 start_1_17 + 39 start_2_13 + 39 start_2_14 + 39 start_2_15 + 39 start_2_16 + 39 start_2_17 + 57 start_3_14 + 57 start_3_15 + 57 start_3_16 + 57 start_3_17 + 28 start_4_12 + 28 start_4_13 + 28 start_4_14 + 28 start_4_15 + 28 start_4_16 + 28 start_4_17 + 26 start_5_15 + 26 start_5_16 + 26 start_5_17 <= 100
 power_18: 46 start_0_14 + 46 start_0_15 + 46 start_0_16 + 46 start_0_17 + 46 start_0_18 + 52 start_1_15 + 52 start_1_16 + 52 start_1_17 + 52 start_1_18 + 39 start_2_14 + 39 start_2_15 + 39 start_2_16 + 39 start_2_17 + 39 start_2_18 + 57 start_3_15 + 57 start_3_16 + 57 start_3_17 + 57 start_3_18 + 28 start_4_13 + 28 start_4_14 + 28 start_4_15 + 28 start_4_16 + 28 start_4_17 + 28 start_4_18 + 26 start_5_16 + 26 start_5_17 + 26 start_5_18 <= 100
 power_19: 46 start_0_15 + 46 start_0_16 + 46 start_0_17 + 46 start_0_18 + 46 start_0_19 + 52 start_1_16 + 52 start_1_17 + 52 start_1_18 + 52 start_1_19 + 39 start_2_15 + 39 start_2_16 + 39 start_2_17 + 39 start_2_18 + 39 start_2_19 + 57 start_3_16 + 57 start_3_17 + 57 start_3_18 + 57 start_3_19 + 28 start_4_14 + 28 start_4_15 + 28 start_4_16 + 28 start_4_17 + 28 start_4_18 + 26 start_5_17 + 26 start_5_18 + 26 start_5_19 <= 100
 power_20: 46 start_0_16 + 46 start_0_17 + 46 start_0_18 + 46 start_0_19 + 52 start_1_17 + 52 start_1_18 + 52 start_1_19 + 52 start_1_20 + 39 start_2_16 + 39 start_2_17 + 39 start_2_18 + 39 start_2_19 + 57 start_3_17 + 57 start_3_18 + 57 start_3_19 + 57 start_3_20 + 28 start_4_15 + 28 start_4_16 + 28 start_4_17 + 28 start_4_18 + 26 start_5_18 + 26 start_5_19 + 26 start_5_20 <= 100
 power_21: 46 start_0_17 + 46 start_0_18 + 46 start_0_19 + 52 start_1_18 + 52 start_1_19 + 52 start_1_20 + 39 start_2_17 + 39 start_2_18 + 39 start_2_19 + 57 start_3_18 + 57 start_3_19 + 57 start_3_20 + 28 start_4_16 + 28 start_4_17 + 28 start_4_18 + 26 start_5_19 + 26 start_5_20 + 26 start_5_21 <= 100
 power_22: 46 start_0_18 + 46 start_0_19 + 52 start_1_19 + 52 start_1_20 + 39 start_2_18 + 39 start_2_19 + 57 start_3_19 + 57 start_3_20 + 28 start_4_17 + 28 start_4_18 + 26 start_5_20 + 26 start_5_21 <= 100
 power_23: 46 start_0_19 + 52 start_1_20 + 39 start_2_19 + 57 start_3_20 + 28 start_4_18 + 26 start_5_21 <= 100
Binaries
 start_0_0
 start_0_1
 start_0_2
 start_0_3
 start_0_4
 start_0_5
 start_0_6
 start_0_7
 start_0_8
 start_0_9
 start_0_10
 start_0_11
 start_0_12
 start_0_13
 start_0_14
 start_0_15
 start_0_16
 start_0_17
 start_0_18
 start_0_19
 start_1_3
 start_1_4
 start_1_5
 start_1_6
 start_1_7
 start_1_8
 start_1_9
 start_1_10
 start_1_11
 start_1_12
 start_1_13
 start_1_14
 start_1_15
 start_1_16
 start_1_17
 start_1_18
 start_1_19
 start_1_20
 start_2_3
 start_2_4
 start_2_5
 start_2_6
 start_2_7
 start_2_8
 start_2_9
 start_2_10
 start_2_11
 start_2_12
 start_2_13
 start_2_14
 start_2_15
 start_2_16
 start_2_17
 start_2_18
 start_2_19
 start_3_1
 start_3_2
 start_3_3
 start_3_4
 start_3_5
 start_3_6
 start_3_7
 start_3_8
 start_3_9
 start_3_10
 start_3_11
 start_3_12
 start_3_13
 start_3_14
 start_3_15
 start_3_16
 start_3_17
 start_3_18
 start_3_19
 start_3_20
 start_4_2
 start_4_3
 start_4_4
 start_4_5
 start_4_6
 start_4_7
 start_4_8
 start_4_9
 start_4_10
 start_4_11
 start_4_12
 start_4_13
 start_4_14
 start_4_15
 start_4_16
 start_4_17
 start_4_18
 start_5_4
 start_5_5
 start_5_6
 start_5_7
 start_5_8
 start_5_9
 start_5_10
 start_5_11
 start_5_12
 start_5_13
 start_5_14
 start_5_15
 start_5_16
 start_5_17
 start_5_18
 start_5_19
 start_5_20
 start_5_21
End
