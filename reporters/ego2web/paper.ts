import type { Table } from '../tables/table.ts';

export const PAPER_NOTE =
  'For reference only. The Ego2Web paper (arXiv 2603.22529) measured these on the official dataset with other models ' +
  'and other prompts, so they say nothing of this run or its judge.';

export const PAPER_TABLES: Table[] = [
  {
    title: 'Success rate in the paper',
    header: ['Agent', 'Sees the video as', 'People', 'GPT-4o judge', 'Gemini-2.5-Pro judge', 'Qwen3-VL-Flash judge'],
    rows: [
      ['Browser-Use, Gemini-3-Flash', 'raw video', '58.6%', '51.4%', '48.2%', '57.2%'],
      ['Browser-Use, GPT-4.1', 'keyframes', '44.4%', '47.6%', '34.6%', '34.6%'],
      ['SeeAct', 'keyframes', '34.2%', '26.8%', '25.2%', '29.6%'],
      ['Claude 4.5 computer use', 'captions', '32.8%', '27.2%', '24.8%', '32.2%'],
      ['GPT-5.4 computer use', 'captions', '30.6%', '26.8%', '23.6%', '38.8%'],
      ['Claude 3.7 computer use', 'captions', '26.4%', '19.4%', '17.8%', '20.8%'],
    ],
    notes: [],
  },
  {
    title: "Agreement with the paper's human labels, averaged over agents",
    header: ["Judge's model", 'WebVoyager', 'WebJudge', 'Ego2WebJudge'],
    rows: [
      ['GPT-4o', '74.7%', '78.4%', '84.0%'],
      ['Gemini-2.5-Pro', '70.7%', '76.1%', '80.8%'],
    ],
    notes: [],
  },
  {
    title: 'Failure types in the paper, of 50 failures',
    header: ['Type', 'Share'],
    rows: [
      ['object misidentification', '36%'],
      ['temporal or action misunderstanding', '18%'],
      ['cross-modal retrieval', '16%'],
      ['coarse matching', '12%'],
      ['other', '18%'],
    ],
    notes: [],
  },
];
