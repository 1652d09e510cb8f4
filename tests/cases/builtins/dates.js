// Dates, in ways that do not depend on the time zone.
console.log(new Date(0), new Date(-1), new Date(8.64e15), new Date(-8.64e15), new Date(8.64e15 + 1));
console.log(Date.UTC(99, 13, 0), Date.UTC(2000), Date.UTC(), Date.UTC(-1, 1, 29, 25), Date.UTC(1e9, 0));
console.log(new Date(Date.UTC(-5, 0)).toUTCString(), JSON.stringify([new Date(1e12), new Date(NaN)]));

let wrong = 0;
for (let day = -200000; day < 200000; day += 29) {
  const date = new Date(day * 864e5);
  if (Date.UTC(date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()) !== +date) wrong++;
  if (date.getUTCDate() < 1 || date.getUTCDate() > 31 || Date.parse(date.toISOString()) !== +date) wrong++;
}
console.log(wrong);

for (const text of [
  "2024", "2024-03-05T10:00Z", "2024-03-05T24:00:00.000+01:30", "+010000-01-01", "-000000-01-01", "2024-13-01",
  "2024-03-05T10:00:00.12345Z", "Tue, 05 Mar 2024 10:00:00 GMT", "Tue Mar 05 2024 10:00:00 GMT-0500 (Eastern)",
  "March 5, 2024 12:30 AM PST", "5-Mar-24 1:02:03 UTC", "2024-03-05 10:00:00+02:00", "3/5/99 10:00 pm GMT", "", "soon",
]) console.log(text, new Date(text));

for (const text of ["2024-03-05T10:20", "3/5/2024 10:20", "2024/3/5 10:20", String(new Date(2024, 2, 5, 10, 20))]) {
  const date = new Date(text);
  console.log(date.toDateString(), date.toLocaleDateString(), date.getHours(), date.getMinutes());
}
const date = new Date(NaN);
console.log(date.setUTCHours(1), date.setUTCFullYear(2001, 1), date.setUTCMonth(14, 31), date.setUTCSeconds(61, 5), date);
