// Runs each input line, a JSON string of SQL, in embedded ClickHouse, and answers with its error message or null.
const fs = require('node:fs');
const readline = require('node:readline');
const {Session} = require('chdb');

const session = new Session(process.argv[2]);
readline.createInterface({input: process.stdin}).on('line', line => {
  let message = null;
  try {
    session.query(JSON.parse(line));
  } catch (error) {
    message = String(error.message);
  }
  fs.writeSync(process.stdout.fd, JSON.stringify(message) + '\n');
});
