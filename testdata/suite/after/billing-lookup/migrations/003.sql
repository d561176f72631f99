CREATE TRIGGER settled AFTER UPDATE OF status ON invoices WHEN NEW.status = 'paid'
BEGIN
  INSERT INTO jobs (kind, args) VALUES ('receipt', json_object('invoice', NEW.id));
END;
