class Setting {
  constructor(name) {
    this.name = name;
    this.value = process.env[name];
  }

  toJSON() {
    return /_KEY$/.test(this.name) ? "***" : this.value;
  }
}

export const fromEnv = (prefix) => ({ url: new Setting(`${prefix}_URL`), account: new Setting(`${prefix}_KEY`) });
