/** Instructions as other encodings store them, in hex. */
export const NOT_WESTERN = [
  ['shift_jis', 'Amazonで同じカップを探して', '416d617a6f6e82c593af82b6834a8362837682f0925482b582c4'],
  ['shift_jis', 'Find the 茶 on Amazon, 緑茶', '46696e6420746865209283206f6e20416d617a6f6e2c2097ce9283'],
  ['cp1251', 'Найди эту чашку на Amazon', 'cde0e9e4e820fdf2f320f7e0f8eaf320ede020416d617a6f6e'],
  ['koi8_r', 'Найди чашку', 'eec1cac4c920dec1dbcbd5'],
  ['cp866', 'Найди чашку', '8da0a9a4a820e7a0e8aae3'],
  ['gbk', '在Amazon上找', 'd4da416d617a6f6ec9cfd5d2'],
  ['big5', '在Amazon上找杯子', 'a662416d617a6f6ea457a7e4aa4da46c'],
  ['euc_kr', 'Amazon에서 컵', '416d617a6f6ebfa1bcad20c4c5'],
  ['euc_jp', 'カップを探す', 'a5aba5c3a5d7a4f2c3b5a4b9'],
  ['cp1253', 'Βρες την κούπα', 'c2f1e5f220f4e7ed20eaeffdf0e1'],
  ['cp1255', 'מצא את הספל', 'eef6e020e0fa20e4f1f4ec'],
  ['cp1256', 'ابحث عن الكوب', 'c7c8cdcb20dae420c7e1dfe6c8'],
  ['cp874', 'หาแก้วใบนี้', 'cbd2e1a1e9c7e3bab9d5e9'],
  ['cp1250', 'Znajdź białą filiżankę', '5a6e616a649f20626961b3b92066696c69bf616e6bea'],
  ['mac_roman', 'Find the café mug', '46696e6420746865206361668e206d7567'],
  ['cp850', 'Find the cafés nearby', '46696e6420746865206361668273206e6561726279'],
];

export const WINDOWS_1252 = [
  [
    'Trouvez l’étagère créée à Besançon : « Été », n° 5, 12 €…',
    '54726f7576657a206c92e9746167e87265206372e9e96520e020426573616ee76f6e203a20aba0c974e9a0bb2c206eb020352c203132a08085',
  ],
  [
    'Größe ändern – „Füße“, 20 m², 5 °C, Ø 8 cm, 3×4',
    '4772f6df6520e46e6465726e2096208446fcdf65932c203230206db22c203520b0432c20d8203820636d2c2033d734',
  ],
  [
    '¿Él compró 1ª edición? ¡Sí! Nº 2, ½ kg',
    'bfc96c20636f6d7072f32031aa206564696369f36e3f20a153ed21204eba20322c20bd206b67',
  ],
  ['Ação, informações, às vezes, é só', '41e7e36f2c20696e666f726d61e7f565732c20e0732076657a65732c20e92073f3'],
  ['Hääyö, määrä, blåbærsyltetøy, på ön', '48e4e479f62c206de4e472e42c20626ce562e67273796c746574f8792c2070e520f66e'],
  ['Þú þarft það, þá', 'defa20fe6172667420fe61f02c20fee1'],
  [
    'Nestlé® and Pokémon™—“café”, £5 ± 2, 10 µm',
    '4e6573746ce9ae20616e6420506f6be96d6f6e999793636166e9942c20a33520b120322c20313020b56d',
  ],
  ['È così: più caffè', 'c820636f73ec3a207069f92063616666e8'],
];
